// Engines, plugins, instances, pools and REPLs. A method whose name ends in `Sync` blocks the event loop.

import { fileURLToPath } from "node:url";

import { Call, Operation } from "./call.js";
import { SpentError } from "./errors.js";
import type { Host } from "./host.js";
import { type ResponseParts, partsOfRequest, toResponse } from "./http.js";
import { NONE } from "./native.js";
import type * as given from "./options.js";
import type { CallOptions } from "./options.js";
import { collect, newHost, port, run, runSync, unclosed } from "./port.js";

/** An operation, its arguments, and what is left of its options. */
type Task = [Operation, unknown[], CallOptions?];

/** Holds something of the engine's. */
abstract class Owner {
  readonly #host: Host;
  /** @internal */
  protected resource: number;

  /** @internal */
  constructor(host: Host, resource: number) {
    this.#host = host;
    this.resource = resource;
  }

  /** @internal */
  protected get host(): Host {
    return this.#host;
  }

  /** @internal */
  get opened(): number {
    if (this.resource === NONE) throw new SpentError(`this ${this.constructor.name} has been closed`);
    return this.resource;
  }

  /** @internal */
  protected runSync<T>(operation: Operation, values: readonly unknown[], options?: CallOptions): T {
    return runSync(new Call(this.#host, this.opened, options), operation, values) as T;
  }

  /** @internal */
  protected run<T>(operation: Operation, values: readonly unknown[], options?: CallOptions): Promise<T> {
    const hasQueue = !(this instanceof Plugin || this instanceof Engine);
    try {
      return run(new Call(this.#host, this.opened, options), operation, values, hasQueue) as Promise<T>;
    } catch (error) {
      return Promise.reject(error);
    }
  }
}

abstract class Closable extends Owner {
  /** @internal */
  constructor(host: Host, resource: number) {
    super(host, resource);
    unclosed.register(this, resource, this);
  }

  /** Frees it now, or when its running calls have ended. Otherwise that waits for the garbage collector. */
  close(): void {
    unclosed.unregister(this);
    port.close(this.resource);
    this.resource = NONE;
    collect(this.host);
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

abstract class Callable extends Closable {
  /** Calls an exported function with one argument, and awaits its result. */
  call<T = any>(name: string, input?: unknown, options?: CallOptions): Promise<T> {
    return this.run(Operation.Call, [name, input], options);
  }

  /** As `call`, on this thread. */
  callSync<T = any>(name: string, input?: unknown, options?: CallOptions): T {
    return this.runSync(Operation.Call, [name, input], options);
  }

  /** As `call`, with any number of arguments. */
  async apply<T = any>(name: string, argumentList: readonly unknown[], options?: CallOptions): Promise<T> {
    return await this.run(Operation.Call, withName(name, argumentList), options);
  }

  /** As `apply`, on this thread. */
  applySync<T = any>(name: string, argumentList: readonly unknown[], options?: CallOptions): T {
    return this.runSync(Operation.Call, withName(name, argumentList), options);
  }
}

abstract class Server extends Callable {
  /** Has a plugin with `export default { fetch(request) { … } }` answer an HTTP request. */
  async fetch(request: Request, options?: CallOptions): Promise<Response> {
    return toResponse(await this.run<ResponseParts>(Operation.Fetch, [await partsOfRequest(request)], options));
  }
}

/** Loads plugins, and says what their scripts can reach. */
export class Engine extends Owner {
  constructor(options: given.EngineOptions = {}) {
    const host = newHost(options);
    super(host, host.engine);
  }

  /** Compiles a source and runs its top level. The extension of `name` says its kind. */
  async load(name: string, source: string, options?: given.LoadOptions): Promise<Plugin> {
    return new Plugin(this.host, await this.run(...ofText(name, source, options)));
  }

  /** As `load`, on this thread. */
  loadSync(name: string, source: string, options?: given.LoadOptions): Plugin {
    return new Plugin(this.host, this.runSync(...ofText(name, source, options)));
  }

  /** Loads a file with its imports, or an artifact. */
  async loadFile(path: string | URL, options?: given.FileOptions): Promise<Plugin> {
    return new Plugin(this.host, await this.run(...ofFile(path, options)));
  }

  /** As `loadFile`, on this thread. */
  loadFileSync(path: string | URL, options?: given.FileOptions): Plugin {
    return new Plugin(this.host, this.runSync(...ofFile(path, options)));
  }

  /** Loads what `seawall build` has made. */
  async loadArtifact(artifact: Uint8Array, options?: given.ArtifactOptions): Promise<Plugin> {
    return new Plugin(this.host, await this.run(...ofArtifact(artifact, options)));
  }

  /** As `loadArtifact`, on this thread. */
  loadArtifactSync(artifact: Uint8Array, options?: given.ArtifactOptions): Plugin {
    return new Plugin(this.host, this.runSync(...ofArtifact(artifact, options)));
  }

  /** An empty REPL. */
  async repl({ modules, ...rest }: given.ReplOptions = {}): Promise<Repl> {
    return new Repl(this.host, await this.run(Operation.Repl, [modules], none(rest)));
  }

  /** As `repl`, on this thread. */
  replSync({ modules, ...rest }: given.ReplOptions = {}): Repl {
    return new Repl(this.host, this.runSync(Operation.Repl, [modules], none(rest)));
  }

  /** The text of a `.d.ts` file that declares what scripts have, with the engine's own `types` at its end. */
  types(): string {
    return this.runSync(Operation.Types, []);
  }
}

/** A plugin whose top level has run. Each of its own calls gets a fresh instance. */
export class Plugin extends Server {
  /** An instance, which keeps what one call leaves for the next. Making it runs no script. */
  instantiate(options: given.NoOptions = {}): Instance {
    return new Instance(this.host, this.runSync(Operation.Instantiate, [], none(options)));
  }

  /** Runs at most `size` calls at once. Each gets a fresh instance, unless instances are to be reused. */
  pool(size: number, { reuse, ...rest }: given.PoolOptions = {}): Pool {
    return new Pool(this.host, this.runSync(Operation.Pool, [size, reuse], none(rest)));
  }

  /** A REPL that starts as the top level left the plugin. Each export is a variable there. */
  async repl(options: given.NoOptions = {}): Promise<Repl> {
    return new Repl(this.host, await this.run(Operation.Repl, [], none(options)));
  }

  /** As `repl`, on this thread. */
  replSync(options: given.NoOptions = {}): Repl {
    return new Repl(this.host, this.runSync(Operation.Repl, [], none(options)));
  }

  /** A debugger for one instance. */
  debugger({ breakOnStart, ...rest }: given.DebuggerOptions = {}): Debugger {
    return new Debugger(this.host, this.runSync(Operation.Debugger, [breakOnStart], none(rest)));
  }
}

/** Speaks the Chrome DevTools Protocol. `for await` gives the messages for the client. */
export class Debugger extends Closable {
  /**
   * Runs the top level again, for an instance that can pause. The plugin's other instances never do. Give it only async
   * calls, since a pause in a blocking one would hold the thread that carries the messages.
   */
  async instantiate(options?: CallOptions): Promise<Instance> {
    return new Instance(this.host, await this.run(Operation.Instantiate, [], options));
  }

  /** Gives it one message from the client. */
  post(message: string): void {
    this.runSync(Operation.Post, [message]);
  }

  /** Forgets the client and its breakpoints, and lets the instance go on. Another may then connect. */
  disconnect(): void {
    this.runSync(Operation.Disconnect, [false]);
  }

  /** Disconnects for good, and ends the messages. */
  override close(): void {
    if (this.resource !== NONE) this.runSync(Operation.Disconnect, [true]);
    super.close();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<string, void> {
    while (this.resource !== NONE) {
      const message = await this.run<string | null>(Operation.NextMessage, []);
      if (message === null) return;
      yield message;
    }
  }
}

/** A private copy of a plugin's heap. It runs one call at a time, and others wait their turn. */
export class Instance extends Callable {
  /** Runs JavaScript as a global script, and gives its last value. */
  eval<T = any>(code: string, options?: CallOptions): Promise<T> {
    return this.run(Operation.Eval, [code], options);
  }

  /** As `eval`, on this thread. */
  evalSync<T = any>(code: string, options?: CallOptions): T {
    return this.runSync(Operation.Eval, [code], options);
  }

  /** The largest kinds of object that it holds now. */
  async memoryReport({ heapSnapshot, ...rest }: given.HeapOptions = {}): Promise<given.MemoryReport> {
    return await this.run(Operation.ReadHeap, [heapSnapshot], none(rest));
  }

  /** Whether a limit, an abort or `close` has ended it. */
  get isSpent(): boolean {
    return this.resource === NONE || this.runSync(Operation.IsSpent, []);
  }
}

/** A bounded number of instances of a plugin. Further calls wait in order, and their limits start with their turn. */
export class Pool extends Server {
  /** Has later calls use another plugin of the same engine. */
  replace(plugin: Plugin): void {
    if (!(plugin instanceof Plugin) || !port.replace(this.opened, plugin.opened)) {
      throw new TypeError("a pool takes only a plugin of its own engine");
    }
  }
}

/** Runs one piece of code after another. A turn that reaches a limit or is aborted is undone. */
export class Repl extends Closable {
  /** Runs a turn of JavaScript or TypeScript, and gives the value of its last statement. */
  eval<T = any>(code: string, { name, ...options }: given.TurnOptions = {}): Promise<T> {
    return this.run(Operation.Eval, [code, name], options);
  }

  /** As `eval`, on this thread. */
  evalSync<T = any>(code: string, { name, ...options }: given.TurnOptions = {}): T {
    return this.runSync(Operation.Eval, [code, name], options);
  }

  /** As `eval`, and gives the value as a console would show it. That need not be data. */
  evalText(code: string, { name, ...options }: given.TurnOptions = {}): Promise<string> {
    return this.run(Operation.EvalText, [code, name], options);
  }

  /** As `evalText`, on this thread. */
  evalTextSync(code: string, { name, ...options }: given.TurnOptions = {}): string {
    return this.runSync(Operation.EvalText, [code, name], options);
  }

  /** Declares a variable, as a turn's `let` would. */
  set(name: string, value: unknown, options?: CallOptions): Promise<void> {
    return this.run(Operation.Set, [name, value], options);
  }

  /** As `set`, on this thread. */
  setSync(name: string, value: unknown, options?: CallOptions): void {
    this.runSync(Operation.Set, [name, value], options);
  }

  /** An independent copy. Both then have the same host objects. */
  async fork(options: given.NoOptions = {}): Promise<Repl> {
    return new Repl(this.host, await this.run(Operation.Fork, [], none(options)));
  }

  /** As `fork`, on this thread. */
  forkSync(options: given.NoOptions = {}): Repl {
    return new Repl(this.host, this.runSync(Operation.Fork, [], none(options)));
  }
}

function withName(name: string, argumentList: readonly unknown[]): unknown[] {
  if (!Array.isArray(argumentList)) throw new TypeError("the arguments must be an array");
  return [name, ...argumentList];
}

function none(options: object): undefined {
  for (const name of Object.keys(options)) throw new TypeError(`there is no option ${name}`);
}

function ofText(name: string, source: string, { modules, ...options }: given.LoadOptions = {}): Task {
  return [Operation.Load, [name, source, modules], options];
}

function ofFile(path: string | URL, { root, ...options }: given.FileOptions = {}): Task {
  return [Operation.LoadFile, [path, root].map((it) => (it instanceof URL ? fileURLToPath(it) : it)), options];
}

function ofArtifact(artifact: Uint8Array, { trusted, ...options }: given.ArtifactOptions = {}): Task {
  return [Operation.LoadArtifact, [artifact, trusted], options];
}
