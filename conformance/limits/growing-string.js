const kept = [];
for (let text = "x"; ; text = text.length > 1e6 ? "x" : text + text) kept.push(text.toUpperCase());
