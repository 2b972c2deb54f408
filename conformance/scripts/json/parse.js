console.log(JSON.parse('{"b":1,"2":[-0,1e3,0.1,123456789012345678],"b":"\\u00e9\\n\\ud800","__proto__":null}'));
console.log(JSON.parse(' [ "π", {"π" : true} , [ ] , { } ] '));
console.log(JSON.parse('[1.0, {"a": "\\u0041"}]', (key, value, { source }) => source ?? value));

let depth = 0;
for (let value = JSON.parse("[".repeat(3000) + "]".repeat(3000)); value; value = value[0]) depth++;
console.log(depth);

const faulty = ["", "{", "[1,]", '{"a":1,}', '{"a" 1}', "[1\r\n 2]", "1 2", '"a', '"\\x"', '"\\u12g4"', '"\n"', "-",
  "1.", "1e", "01", "tru", "undefined", "[1,2,3,4,5,6,7,8,9,x,1,2,3,4,5,6,7,8,9]"];
for (const text of faulty) {
  try {
    JSON.parse(text);
  } catch (error) {
    console.log(error.name, error.message);
  }
}
