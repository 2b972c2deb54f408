for (const addends of [
  [], [-0], [-0, 0], [0.1, 0.2, -0.3], [1e308, 1e308, -1e308], [2 ** 53, 1], [2 ** 53, 1, 5e-324],
  [5e-324, 5e-324], [Infinity, -Infinity], [-Number.MAX_VALUE, -Number.MAX_VALUE],
]) console.log(Math.sumPrecise(addends));
