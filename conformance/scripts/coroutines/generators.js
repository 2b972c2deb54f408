function* counter(limit) {
  try {
    for (let i = 0; i < limit; i++) {
      const sent = yield { i };
      if (sent) console.log("sent", sent);
    }
  } catch (error) {
    yield `caught ${error}`;
  } finally {
    console.log("cleanup");
  }
  return "end";
}
const show = (result) => console.log(JSON.stringify(result));
let generator = counter(2);
[undefined, "a", "b", "c"].forEach((value) => show(generator.next(value)));
generator = counter(9);
generator.next();
show(generator.throw("boom"));
show(generator.return(7));
show(counter(1).return("unstarted"));
function* delegating() { yield yield* counter(2); }
show([...delegating()]);
for (const { i } of counter(9)) if (i === 3) break;
generator = (function* () { generator.next(); })();
try { generator.next(); } catch (error) { console.log(error.message); }
show(generator.next());
show(counter(20).map(({ i }) => i).filter((i) => i % 2).drop(1).flatMap((i) => [i, -i]).take(5).toArray());
