// Each method gives the same on a dense array as through a proxy, which takes the generic path.
const sources = [[], [1, 2, 3, 4], [1.5, -0, NaN, 2], ["a", , undefined, 2, , ]];
const calls = [
  ["push", 0.5], ["push", 1, "b"], ["pop"], ["shift"], ["unshift", "z", 0.5], ["reverse"],
  ["splice", 1, 2], ["splice", -1, 0, 0.5, "y"], ["splice", 1], ["slice", 1, -1], ["slice", 3, 1],
  ["concat", [0.5, , 1], 7], ["copyWithin", 1, 0, 3], ["copyWithin", 0, 2], ["fill", 0.5, 1],
  ["indexOf", 0], ["indexOf", NaN], ["indexOf", undefined], ["indexOf", "a"], ["lastIndexOf", 2, -1],
  ["includes", NaN], ["includes", undefined], ["includes", 2, 2], ["join", "--"], ["flat"],
  ["map", (x) => x], ["filter", Boolean], ["toSpliced", 1, 1, 8], ["toReversed"], ["at", -1],
];
const show = (value) =>
  Array.isArray(value) ? `[${Object.entries(value).map(([at, item]) => `${at}:${show(item)}`)}]${value.length}`
    : Object.is(value, -0) ? "-0" : String(value);
for (const [name, ...rest] of calls) {
  const results = sources.map((source) => {
    const [dense, generic] = [source.slice(), new Proxy(source.slice(), {})].map(
      (array) => `${show(array[name](...rest))} ${show(array)}`,
    );
    return dense === generic ? dense : `DIFFERS ${dense} ${generic}`;
  });
  console.log(name, results.join(" | "));
}
