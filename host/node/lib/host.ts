// What an engine's scripts can reach in Node.

import { types } from "node:util";

import type { EngineOptions, FetchHandler, HostClass, HostFunction, SharedOptions } from "./options.js";
import { HostObjects } from "./wire.js";
import { Writer } from "./writer.js";
import type { Parcel } from "./native.js";

/** A question starts with the number of a host function. These two come before the user's own. */
export const enum Question {
  Log,
  Fetch,
  FirstFunction,
}

export interface Listed {
  name: string;
  run: HostFunction;
  isAsync: boolean;
  /** The number of its class, if it is a member of one. */
  owner?: number;
  isGetter?: boolean;
}

/** All that comes of one engine shares it. The native module knows functions and objects only by their numbers. */
export class Host {
  readonly objects = new HostObjects();
  readonly functions: Listed[] = [];
  readonly console: SharedOptions["console"];
  readonly fetch: FetchHandler | undefined;
  engine = 0;

  constructor({ functions = {}, classes = [], fetch, console }: EngineOptions) {
    for (const [name, run] of Object.entries(functions)) this.functions.push({ name, run, isAsync: isAsync(name, run) });
    classes.forEach((entry, number) => this.addMembers(entry, number));
    if (fetch !== undefined) isAsync("fetch", fetch);
    this.fetch = fetch;
    this.console = console;
  }

  get hasFunctions(): boolean {
    return this.functions.length > 0 || this.fetch !== undefined;
  }

  private addMembers({ class: type, methods = [], properties = [] }: HostClass, owner: number): void {
    if (typeof type?.prototype !== "object" || !Array.isArray(methods) || !Array.isArray(properties)) {
      throw new TypeError("each of the classes must be as in { class: Db, methods: ['get'], properties: ['size'] }");
    }
    this.objects.classes.set(type.prototype, owner);
    for (const name of methods) {
      // A method that is a field is not on the prototype.
      const isKnownAsync = name in type.prototype && isAsync(name, Reflect.get(type.prototype, name));
      const run: HostFunction = (receiver, ...given) => {
        if (typeof receiver[name] !== "function") throw new TypeError(`${type.name} has no method ${name}`);
        return receiver[name](...given);
      };
      this.functions.push({ name, run, isAsync: isKnownAsync, owner });
    }
    for (const name of properties) {
      this.functions.push({ name, run: (receiver) => receiver[name], isAsync: false, owner, isGetter: true });
    }
  }

  /** What the native module makes the engine of. */
  settings({ functions: _f, console: _c, fetch, classes = [], globals = {}, ...options }: EngineOptions): Parcel {
    const listed = this.functions.map(({ name, isAsync, owner, isGetter }) => [name, isAsync, owner, isGetter]);
    const head = [options, listed, classes.map((entry) => entry.name ?? entry.class.name), fetch !== undefined];
    const named = Object.entries(globals);
    const writer = new Writer(this.objects);
    for (const value of head) writer.add(value, "options");
    for (const [name, value] of named) writer.add(name, name).add(value, `globals.${name}`);
    return writer.finish();
  }
}

function isAsync(name: string, run: unknown): boolean {
  if (typeof run !== "function") throw new TypeError(`${name} is not a function`);
  return types.isAsyncFunction(run);
}
