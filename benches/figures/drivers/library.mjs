// Times a library's `handle` in any engine, and checks every answer.

/**
 * Prints a JSON array: the milliseconds until each of `counts` calls were done, or with no counts,
 * the microseconds that a call takes once it is warm.
 * @param {(input: unknown) => unknown} handle
 * @param {{ inputs: string[], answers: string[], counts: number[], warmUp: number, span: number }} plan
 */
export async function measure(handle, { inputs, answers, counts, warmUp, span }) {
  let calls = 0;
  /** @param {(elapsed: number) => boolean} goesOn */
  async function callWhile(goesOn) {
    const start = performance.now();
    while (goesOn(performance.now() - start)) {
      const line = calls++ % inputs.length;
      const answer = JSON.stringify(await handle(JSON.parse(inputs[line])));
      if (answer !== answers[line]) throw new Error(`wrong answer to line ${line + 1}`);
    }
    return performance.now() - start;
  }

  const figures = [];
  let total = 0;
  for (const count of counts) figures.push((total += await callWhile(() => calls < count)));
  if (counts.length === 0) {
    await callWhile((elapsed) => elapsed < warmUp);
    const warm = calls;
    const time = await callWhile((elapsed) => elapsed < span);
    figures.push((1000 * time) / (calls - warm));
    // A slow engine has not met every input yet.
    await callWhile(() => calls < inputs.length);
  }
  console.log(JSON.stringify(figures));
}
