// From values to a message. Only data and the objects of registered classes have a form there.

import { types } from "node:util";

import { ConversionError, HostError } from "./errors.js";
import type { Parcel } from "./native.js";
import { Bound, HOLDERS, type HostObjects, Tag, scratch, scratchView, viewOf } from "./wire.js";

const MAX_BYTES = 2 ** 31 - 1;
const WIDE = /[\u0100-\uffff]/;
const typedArrayName = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Int8Array.prototype), Symbol.toStringTag)!.get!;

/** A getter can start another call while a message is half written. That message then has to move. */
let usesScratch: Writer | undefined;

class Refusal {
  path = "";
  constructor(readonly reason: string) {}
}

export class Writer {
  private buffer: Buffer = scratch;
  private view: DataView = scratchView;
  private at = 0;
  private slots: Map<string, number> | undefined;
  private outer: object[] | undefined;
  private ids: number[] | undefined;

  constructor(private readonly objects: HostObjects) {
    usesScratch?.move(scratch.length);
    // oxlint-disable-next-line no-this-alias
    usesScratch = this;
  }

  /** `subject` starts the path in an error. After one, the writer is of no use. */
  add(value: unknown, subject: string): this {
    try {
      this.value(value);
      return this;
    } catch (error) {
      this.finish();
      for (const id of this.ids ?? []) this.objects.delete(id);
      if (!(error instanceof Refusal)) throw error;
      const path = subject + error.path;
      throw Object.assign(new ConversionError(`${path}: ${error.reason}`), { path });
    }
  }

  finish(): Parcel {
    if (this.buffer !== scratch) return this.buffer.subarray(0, this.at);
    usesScratch = undefined;
    return this.at;
  }

  integer(value: number): this {
    this.head(Tag.Integer, value);
    return this;
  }

  private move(capacity: number): void {
    const larger = Buffer.allocUnsafeSlow(capacity);
    this.buffer.copy(larger, 0, 0, this.at);
    if (this.buffer === scratch) usesScratch = undefined;
    this.buffer = larger;
    this.view = viewOf(larger);
  }

  private reserve(bytes: number): void {
    const needed = this.at + bytes;
    if (needed <= this.buffer.length) return;
    if (needed > MAX_BYTES) throw new Refusal("it is over 2 GiB");
    this.move(Math.min(2 * needed, MAX_BYTES));
  }

  private byte(value: number): void {
    this.reserve(1);
    this.buffer[this.at++] = value;
  }

  private head(tag: number, word: number, more = 0): void {
    this.reserve(5 + more);
    this.buffer[this.at] = tag;
    this.view.setInt32(this.at + 1, word, true);
    this.at += 5;
  }

  private double(tag: Tag, value: number): void {
    this.reserve(9);
    this.buffer[this.at] = tag;
    this.view.setFloat64(this.at + 1, value, true);
    this.at += 9;
  }

  private value(value: unknown): void {
    if (typeof value === "string") this.text(value);
    else if (typeof value === "number") {
      if (Object.is(value | 0, value)) this.head(Tag.Integer, value);
      else this.double(Tag.Number, value);
    } else if (value === undefined) this.byte(Tag.Undefined);
    else if (value === null) this.byte(Tag.Null);
    else if (typeof value === "object") this.nested(value);
    else if (typeof value === "boolean") this.byte(value ? Tag.True : Tag.False);
    else if (typeof value === "bigint") this.run(Tag.BigInt, value.toString(16), "latin1");
    else throw new Refusal(`a ${typeof value} is not data`);
  }

  private text(text: string): void {
    const { length } = text;
    if (length > Bound.ShortText) {
      return WIDE.test(text) ? this.run(Tag.Utf16, text, "utf16le") : this.run(Tag.Latin1, text, "latin1");
    }
    this.head(Tag.Latin1, length, length);
    const { buffer, at } = this;
    let all = 0;
    for (let index = 0; index < length; index++) all |= buffer[at + index] = text.charCodeAt(index);
    this.at += all < 256 ? length : -5;
    if (all >= 256) this.run(Tag.Utf16, text, "utf16le");
  }

  private run(tag: Tag, text: string, encoding: "latin1" | "utf16le"): void {
    const length = encoding === "latin1" ? text.length : 2 * text.length;
    this.head(tag, length, length);
    this.at += this.buffer.write(text, this.at, length, encoding);
  }

  private nested(value: object): void {
    const outer = (this.outer ??= []);
    if (outer.includes(value)) throw new Refusal("it contains itself");
    if (outer.push(value) > Bound.Depth) throw new Refusal(`it is more than ${Bound.Depth} levels deep`);
    const prototype = Object.getPrototypeOf(value);
    if (prototype === Object.prototype) this.properties(Tag.Object, value);
    else if (prototype === Array.prototype) this.items(Tag.Array, value as unknown[]);
    else this.instance(value, prototype);
    outer.pop();
  }

  /** The tests hold for another realm's objects too, such as a test runner's. */
  private instance(value: object, prototype: object | null): void {
    const registered = this.objects.classOf(value);
    if (registered !== undefined) this.host(registered, value);
    else if (Array.isArray(value)) this.items(Tag.Array, value);
    else if (ArrayBuffer.isView(value)) this.bytes(typedArrayName.call(value) ?? "DataView", value);
    else if (types.isAnyArrayBuffer(value)) this.bytes("ArrayBuffer", new Uint8Array(value));
    else if (types.isDate(value)) this.double(Tag.Date, Date.prototype.getTime.call(value));
    else if (types.isMap(value)) this.items(Tag.Map, Array.from(value).flat());
    else if (types.isSet(value)) this.items(Tag.Set, Array.from(value));
    else if (types.isNativeError(value) || value instanceof Error) this.error(value);
    else if (prototype === null || Object.getPrototypeOf(prototype) === null) this.properties(Tag.Object, value);
    else if (value === process.env) this.properties(Tag.Object, value);
    else throw new Refusal(`a ${value.constructor?.name || "nameless class's object"} is not data, and its class is not among the engine's`);
  }

  private host(registered: number, value: object): void {
    const id = this.objects.add(value);
    (this.ids ??= []).push(id);
    this.head(Tag.Host, registered, 4);
    this.view.setInt32(this.at, id, true);
    this.at += 4;
  }

  private bytes(holder: string, { buffer, byteOffset, byteLength }: ArrayBufferView): void {
    const content = byteLength === 0 ? [] : new Uint8Array(buffer, byteOffset, byteLength);
    this.byte(Tag.Bytes);
    this.head(HOLDERS.indexOf(holder), content.length, content.length);
    this.buffer.set(content, this.at);
    this.at += content.length;
  }

  /** It has no stack, and no fields but those that were meant for the script. */
  private error(error: Error): void {
    const { message: _, ...fields } = error instanceof HostError ? error.fields : { message: "" };
    const names = ["name", "message", ...Object.keys(fields)];
    this.properties(Tag.Error, { ...fields, name: String(error.name), message: String(error.message) }, names);
  }

  private items(tag: Tag, items: unknown[]): void {
    const length = items.length >>> 0;
    const width = tag === Tag.Map ? 2 : 1;
    this.head(tag, length / width, length);
    let index = 0;
    try {
      for (; index < length; index++) this.value(items[index]);
    } catch (error) {
      throw under(error, `[${Math.floor(index / width)}]`);
    }
  }

  private properties(tag: Tag, object: object, names = Object.keys(object)): void {
    this.head(tag, names.length);
    let index = 0;
    try {
      for (; index < names.length; index++) {
        this.key(names[index]);
        this.value((object as Record<string, unknown>)[names[index]]);
      }
    } catch (error) {
      throw under(error, `.${names[index]}`);
    }
  }

  private key(name: string): void {
    const slots = (this.slots ??= new Map());
    const known = slots.get(name);
    if (known === undefined && slots.size === Bound.KeySlots) slots.clear();
    this.byte(known === undefined ? Tag.NewKey : Tag.KnownKey);
    this.byte(known ?? slots.size);
    if (known !== undefined) return;
    slots.set(name, slots.size);
    this.text(name);
  }
}

function under(error: unknown, step: string): unknown {
  if (error instanceof Refusal) error.path = step + error.path;
  return error;
}
