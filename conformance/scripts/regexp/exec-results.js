// The result of exec, with named groups, indices and lastIndex.
const show = (value) => console.log(JSON.stringify(value));
const date = /(?<year>\d{4})-(?<month>\d\d)(-(?<day>\d\d))?/dg;
for (let match; (match = date.exec("2024-02 and 1999-12-31")); ) {
  show([match, match.index, match.groups, match.indices, match.indices.groups, date.lastIndex]);
}
show([date.lastIndex, Object.keys(/a/.exec("a")), Object.keys(/a/d.exec("a"))]);

const either = /(?<n>a)x|(?<m>b)|(?<n>c)/;
show(["ax", "b", "c"].map((text) => Object.entries(either.exec(text).groups)));

const sticky = /\w/y;
show([sticky.test("a b"), sticky.lastIndex, sticky.test("a b"), sticky.lastIndex]);
sticky.lastIndex = 2 ** 40;
show([sticky.exec("a"), sticky.lastIndex]);

// A result is an ordinary array.
const result = /(a)(b)?/.exec("a");
result.push(1.5);
result.extra = true;
delete result.index;
show([result, Object.keys(result)]);

// Each evaluation of a literal is a new object.
const make = () => /a/g;
const first = make();
first.test("a");
show([first.lastIndex, make().lastIndex, first === make()]);
