// Calls the generated functions. The generator defines `note` and `mark`; these stand in elsewhere.
globalThis.note ??= console.log;
globalThis.mark ??= () => Infinity;

let roundsLeft = 0;

function begin(seed) {
  roundsLeft = mark(seed);
}

// Programs may change the builtins, so this uses none.
function round(f, calls, as, bs, objects, newList) {
  if (roundsLeft-- <= 0) return;
  for (let call = 0; call < calls; call++) {
    const o = objects[call % objects.length];
    const list = newList();
    let result;
    try {
      result = f(as[call % as.length], bs[(call + (call >> 2)) % bs.length], o, list);
    } catch (error) {
      result = { error };
    }
    note(result, o, list);
  }
}
