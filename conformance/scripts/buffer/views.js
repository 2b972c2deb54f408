const values = [-1.5, 0.5, 1.5, 255.5, 65520, 2 ** 32 + 7, NaN];
for (const Type of [Int8Array, Uint8ClampedArray, Uint16Array, Int32Array, Float16Array, Float32Array]) {
  console.log(Type.name, new Type(values).join(), new Type(values).sort().join(), new Type(values).indexOf(7));
}
console.log(new Float64Array([0, NaN, -0, -Infinity, 3]).toSorted(), new BigInt64Array([2n ** 63n, -1n, 1n]).sort());

// A conversion between overlapping views reads the old elements.
const bytes = Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8);
new Uint16Array(bytes.buffer).set(bytes.subarray(0, 4));
console.log(bytes.join(), bytes.copyWithin(1, 0).fill(9, -1).toHex(), bytes.toBase64({ alphabet: "base64url" }));
console.log(Uint8Array.fromBase64(" SGk= "), bytes.setFromHex("ff00"), bytes.with(-1, 300).at(-1));

const view = new DataView(new ArrayBuffer(10), 1);
view.setFloat64(0, Math.PI);
view.setInt16(7, -2, true);
console.log(view.getUint32(0).toString(16), view.getBigInt64(1, true), view.getUint16(7));

// Bytes that are cut off come back as zeros.
const buffer = new ArrayBuffer(4, { maxByteLength: 64 });
const tracking = new Uint8Array(buffer).fill(7), fixed = new Uint8Array(buffer, 2, 2);
buffer.resize(3);
console.log(tracking.length, fixed.length, fixed[0]);
buffer.resize(6);
console.log(tracking.join(), fixed.join());
const moved = buffer.transferToFixedLength();
console.log(buffer.detached, tracking.length, tracking[0], moved.resizable, new Uint8Array(moved).join());
try { tracking.fill(0); } catch (error) { console.log(error.name); }

const shared = new Int32Array(new SharedArrayBuffer(8));
console.log(Atomics.add(shared, 0, -5), Atomics.compareExchange(shared, 0, -5, 1), Atomics.wait(shared, 0, 1, 1));
Atomics.waitAsync(shared, 1, 0).value.then(console.log);
console.log(Atomics.notify(shared, 0), Atomics.notify(shared, 1));
