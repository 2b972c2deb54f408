// The script's half of the fuzz targets. Each function gives null for an input that is refused.

function agree(actual, expected, what) {
  if (!Object.is(actual, expected)) throw new Error(`${what} gives ${actual}, not ${expected}`);
}

function unless(refusal, action) {
  try {
    return action();
  } catch (error) {
    if (error instanceof refusal) return null;
    throw error;
  }
}

// The text as it is written again, or "" if it is too deep for that.
export function json(text) {
  const parsed = unless(SyntaxError, () => [JSON.parse(text)]);
  const widened = unless(SyntaxError, () => JSON.parse(`[${text},"Ж"]`));
  if (!parsed) return null;
  const written = unless(RangeError, () => {
    const written = JSON.stringify(parsed[0]);
    agree(JSON.stringify(widened[0]), written, "a wide string");
    agree(JSON.stringify(JSON.parse(written)), written, "a round trip");
    const revived = JSON.parse(text, (_, value, { source }) => {
      if (source !== undefined) agree(JSON.parse(source), value, "a reviver's source");
      return value;
    });
    agree(JSON.stringify(revived), written, "a reviver");
    return written;
  });
  return written ?? "";
}

export function date(text) {
  const time = Date.parse(text);
  const date = new Date(text);
  agree(date.getTime(), time, "the constructor");
  if (Number.isNaN(time)) return null;
  agree(new Date(time).getTime(), time, "clipping");
  agree(Date.parse(date.toISOString()), time, "toISOString");
  // The other two formats read a small year as a recent one, and a zone's seconds are not written.
  const whole = Math.floor(time / 1000) * 1000;
  if (date.getUTCFullYear() >= 100) agree(Date.parse(date.toUTCString()), whole, "toUTCString");
  if (date.getFullYear() > 1972) agree(Date.parse(date.toString()), whole, "toString");
  return time;
}

// Where each group of the first match starts and ends.
export function pattern([source, flags, subject]) {
  const find = (source, subject) => [...(new RegExp(source, `d${flags}`).exec(subject)?.indices ?? [])];
  const found = unless(SyntaxError, () => find(source, subject));
  if (!found) return null;
  const same = (what, source, subject) => {
    // The variant may be the one that passes a limit on size or depth.
    const other = unless(SyntaxError, () => find(source, subject));
    if (other) agree(JSON.stringify(other), JSON.stringify(found), what);
  };
  same("a wide subject", source, `Ж${subject}`.slice(1));
  same("a choice that always fails", `(?!)|(?:${source})`, subject);
  same("the escaped source", new RegExp(source, flags).source, subject);
  return found;
}
