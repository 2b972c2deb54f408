const target = Object.preventExtensions(Object.defineProperties({ loose: 1 }, {
  fixed: { value: 1 },
  setOnly: { set() {} },
  getOnly: { get() {} },
}));
const lies = [
  ["get", () => 2, (proxy) => proxy.fixed],
  ["get", () => 2, (proxy) => proxy.setOnly],
  ["get", () => 2, (proxy) => proxy.loose],
  ["set", () => true, (proxy) => (proxy.getOnly = 1)],
  ["has", () => false, (proxy) => "loose" in proxy],
  ["deleteProperty", () => true, (proxy) => delete proxy.fixed],
  ["ownKeys", () => ["fixed"], Reflect.ownKeys],
  ["ownKeys", () => ["loose", "getOnly", "setOnly", "fixed"], Reflect.ownKeys],
  ["ownKeys", () => ["loose", "getOnly", "setOnly", "fixed", "extra"], Reflect.ownKeys],
  ["getPrototypeOf", () => null, Reflect.getPrototypeOf],
  ["isExtensible", () => true, Reflect.isExtensible],
  ["defineProperty", () => true, (proxy) => Reflect.defineProperty(proxy, "added", {})],
  ["getOwnPropertyDescriptor", () => ({ value: 1 }), (proxy) => Reflect.getOwnPropertyDescriptor(proxy, "loose")],
];
for (const [trap, lie, use] of lies) {
  try {
    console.log(trap, String(use(new Proxy(target, { [trap]: lie }))));
  } catch (error) {
    console.log(trap, error.name);
  }
}

class Stamp extends function (object) { return object; } {
  #mark = "private";
  static read(object) { return object.#mark; }
}
const { proxy, revoke } = Proxy.revocable({}, {});
new Stamp(proxy);
revoke();
console.log(Stamp.read(proxy));
