// What a call or an engine can be given, and what a call reports.

export type Level = "debug" | "info" | "warn" | "error";

/** One message of a script's console. */
export interface Log {
  level: Level;
  text: string;
}

/** What one call or one load has used. Times are in milliseconds. */
export interface Usage {
  time: number;
  cpuTime: number;
  /** It is counted only if it has a limit. */
  fuel: number | null;
  peakMemory: number;
  requests: number;
  sentBytes: number;
  receivedBytes: number;
  decompressedBytes: number;
  cancelledTimers: number;
  cancelledHostCalls: number;
}

/** The samples of one call. */
export interface Profile {
  /** The hottest functions and lines. */
  text: string;
  /** The JSON of a `.cpuprofile` file. */
  cpuprofile: string;
}

/** What a heap holds. Sizes are in bytes. */
export interface MemoryReport {
  /** The largest kinds, as a table. */
  text: string;
  size: number;
  /** The objects of one class, the plain objects with the same keys, or the strings. The largest come first. */
  kinds: { name: string; count: number; size: number }[];
  /** A `.heapsnapshot` file, if one was asked for. */
  heapSnapshot: Uint8Array | null;
}

/** Pass one as `report`, and the call fills it in, whether it works or fails. */
export class Report {
  /** There is none until the call has ended, or if it never started. */
  usage: Usage | undefined;
  logs: Log[] = [];
  /** With `profile: true`. */
  profile: Profile | undefined = undefined;
  /** With `memoryReport: true` or `heapSnapshot: true`, if the call has reached its memory limit. */
  memory: MemoryReport | undefined = undefined;
}

/** Milliseconds, or a time such as `"2s"`. `null` and `Infinity` are no limit. */
export type Time = number | string | null;
/** Bytes, or a size such as `"64MiB"`. `null` and `Infinity` are no limit. */
export type Size = number | string | null;

/** An engine's are those of the calls and loads that bring none. */
export interface SharedOptions {
  /** Wall time, with waits. 5 s by default. */
  timeout?: Time;
  cpuTime?: Time;
  /** 128 MiB by default. */
  memory?: Size;
  fuel?: number | bigint | null;
  pendingHostCalls?: number | null;
  maxRequests?: number | null;
  maxSent?: Size;
  maxReceived?: Size;
  maxDecompressed?: Size;
  /** Where the script's `console` writes. Without one, it writes nothing. */
  console?: ((level: Level, text: string) => void) | null;
  locale?: string;
  timeZone?: string;
  /** The script's `process.env`. */
  env?: Record<string, string | undefined>;
}

export interface CallOptions extends SharedOptions {
  /** Aborting it stops the script, and the call fails with its reason. */
  signal?: AbortSignal;
  report?: Report;
  /** These three add to the report. */
  profile?: boolean;
  memoryReport?: boolean;
  heapSnapshot?: boolean;
  /** How much the script may log. 1 MiB by default. */
  consoleBytes?: Size;
  /** With `now`, it makes the call repeatable. */
  seed?: number;
  now?: Date;
}

/** Sources by their names. */
export type Modules = Record<string, string>;

export interface LoadOptions extends CallOptions {
  /** What the source can import. */
  modules?: Modules;
}

export interface FileOptions extends CallOptions {
  /** Nothing outside it is read. By default it is the folder of the file's nearest `package.json`, or else its own. */
  root?: string | URL;
}

export interface ArtifactOptions extends CallOptions {
  /** Uses its stored code and heap. Those are not checked, so trust an artifact only as you would an executable. */
  trusted?: boolean;
}

export interface TurnOptions extends CallOptions {
  /** What stacks call the turn. */
  name?: string;
}

export interface ReplOptions {
  /** What its turns can import. */
  modules?: Modules;
}

/** Limits are given to the engine, or to each call. */
export type NoOptions = Record<string, never>;

export interface DebuggerOptions {
  /** The instance waits for a client, and pauses in its top level. */
  breakOnStart?: boolean;
}

export interface HeapOptions {
  heapSnapshot?: boolean;
}

export interface PoolOptions {
  /** Keeps instances for later calls, which then see what earlier ones left. */
  reuse?: boolean;
}

/** Lets the objects of a class reach scripts, which can use the members that are listed here and no others. */
export interface HostClass {
  class: { readonly name: string; readonly prototype: object };
  methods?: readonly string[];
  /** Scripts can read them, and not write them. */
  properties?: readonly string[];
  /** What scripts call it, if not by its own name. */
  name?: string;
}

/** A script chooses the arguments, so check their types. */
export type HostFunction = (...given: any[]) => unknown;

/** It answers a script's request, or gives a `Request` back for the built-in client to send. */
export type FetchHandler = (request: Request) => Response | Request | Promise<Response | Request>;

export interface EngineOptions extends SharedOptions {
  /** A name is a global, a member of one as in `db.get`, or an export of a module as in `host:db/get`. */
  functions?: Record<string, HostFunction>;
  classes?: readonly HostClass[];
  /** Data, or objects of the `classes`. They are named as functions are. */
  globals?: Record<string, unknown>;
  fetch?: FetchHandler;
  /** The hosts that the built-in client may reach. */
  allowNet?: readonly string[];
  /** PEM text, which that client trusts beside the system's certificates. */
  certificates?: string;
  /** Folders that scripts may read, by the paths at which they find them. */
  mounts?: Record<string, string>;
  /** Those of packages' `exports` that match. */
  conditions?: readonly string[];
  jit?: "wasm" | "native" | "off";
  sandboxedCodeOnly?: boolean;
  /** Has profiles tell apart inlined functions and lines between two calls. It slows tight loops. */
  exactProfiles?: boolean;
  /** `false` takes the global `WebAssembly` away. */
  webassembly?: boolean;
  /** The functions, and members such as `Db.get`, that a plugin's top level may call. */
  safeToSnapshot?: readonly string[];
  /** Declarations of the host's own globals, for `Engine.types`. */
  types?: string;
}
