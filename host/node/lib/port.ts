// Runs operations: on this thread, or on Seawall's while the event loop goes on.

import { AsyncLocalStorage, AsyncResource } from "node:async_hooks";

import type { Call, Operation } from "./call.js";
import { type Described, errorOf } from "./failure.js";
import { Host } from "./host.js";
import { NONE, type Parcel, native } from "./native.js";
import type { EngineOptions } from "./options.js";
import { Reader } from "./reader.js";
import { scratch } from "./wire.js";

/** After so many, the event loop's other work has a turn. */
const EVENTS_AT_A_TIME = 64;

/** Node goes on calling a function that keeps being rung, so after so many rings the event loop has a turn too. */
const RINGS_AT_A_TIME = 8;

let rings = 0;
export const port = native.open(() => (++rings % RINGS_AT_A_TIME === 0 ? void setImmediate(takeEvents) : takeEvents()));

/** Closes the resources whose owners have been collected. */
export const unclosed = new FinalizationRegistry<number>(port.close);

/** An async call that has started. */
interface Pending {
  call: Call;
  number: number;
  /** The caller's async context, in which the host functions run. */
  scope: AsyncResource | undefined;
  /** It and the calls whose host functions have led to it, if others can be waiting for it. */
  chain: Pending[] | undefined;
  /** Takes the value, the rest of the last message, and what has been made. */
  resolve(ended: Ended): void;
  reject(reason: unknown): void;
}

type Ended = [value: unknown, tail: unknown[] | undefined, made: number];

const pendings = new Map<number, Pending>();
const enclosing = new AsyncLocalStorage<Pending[]>();
/** One listener serves all the calls of a signal, since Node warns of many. */
const aborted = new WeakMap<AbortSignal, Set<Pending>>();

export function newHost(options: EngineOptions): Host {
  const host = new Host(options);
  const reader = new Reader(port.engine(scratch, host.settings(options)));
  host.engine = reader.word();
  if (host.engine === NONE) throw errorOf(reader.rest()[1] as Described);
  unclosed.register(host, host.engine);
  return host;
}

/** Lets go of the objects that no script has any more. */
export function collect({ objects, engine }: Host): void {
  if (objects.size > 0) for (const id of port.released(engine)) objects.delete(id);
}

export function runSync(call: Call, operation: Operation, given: readonly unknown[]): unknown {
  const { host } = call;
  const serve = (question: Parcel) => {
    const answer = call.serve(new Reader(question, host.objects));
    collect(host);
    return answer;
  };
  try {
    // Whatever has the instance could end only once this thread is free.
    const reader = new Reader(port.run(scratch, call.resource, call.request(operation, given, false), serve), host.objects);
    const made = reader.word();
    const value = reader.value();
    return conclude(call, value, reader.isAtEnd ? undefined : reader.rest(), made);
  } finally {
    collect(host);
  }
}

/** The value of an operation that makes a resource is that one's number. */
function conclude(call: Call, value: unknown, tail: unknown[] | undefined, made: number): unknown {
  try {
    const result = call.conclude(value, tail);
    return made === NONE ? result : made;
  } catch (error) {
    port.close(made);
    throw error;
  }
}

/** `hasQueue` says whether calls can have to wait for the resource. */
export async function run(call: Call, operation: Operation, given: readonly unknown[], hasQueue: boolean): Promise<unknown> {
  const outer = enclosing.getStore()?.filter((it) => pendings.get(it.number) === it);
  const mayWait = !outer?.some((it) => it.call.resource === call.resource);
  const number = port.start(scratch, call.resource, call.request(operation, given, mayWait));
  const ended = await new Promise<Ended>((resolve, reject) => {
    const scope = call.callsBack ? new AsyncResource("Seawall") : undefined;
    const pending: Pending = { call, number, scope, chain: undefined, resolve, reject };
    if (hasQueue && scope !== undefined) pending.chain = [...(outer ?? []), pending];
    if (pendings.set(number, pending).size === 1) port.keepAlive(true);
    if (call.signal !== undefined) listen(call.signal, pending);
  });
  return conclude(call, ...ended);
}

function listen(signal: AbortSignal, pending: Pending): void {
  if (!aborted.has(signal)) aborted.set(signal, new Set());
  if (aborted.get(signal)!.add(pending).size === 1) signal.addEventListener("abort", abortAll);
  if (signal.aborted) abortAll.call(signal);
}

function abortAll(this: AbortSignal): void {
  for (const pending of aborted.get(this)!) fail(pending, this.reason);
}

function fail(pending: Pending, reason: unknown): void {
  if (pendings.get(pending.number) !== pending) return;
  // A report has what the script used only once that has stopped.
  if (pending.call.hasReport && port.interrupt(pending.number)) return void pending.call.stop(reason);
  port.cancel(pending.number);
  forget(pending);
  pending.reject(reason);
}

function forget(pending: Pending): void {
  const { signal, host } = pending.call;
  pendings.delete(pending.number);
  if (pendings.size === 0) port.keepAlive(false);
  const others = signal && aborted.get(signal);
  if (others?.delete(pending) && others.size === 0) signal?.removeEventListener("abort", abortAll);
  pending.call.end();
  collect(host);
}

function takeEvents(): void {
  for (let count = 0; count < EVENTS_AT_A_TIME; count++) {
    const event = port.nextEvent(scratch);
    if (event === null) return;
    const reader = new Reader(event);
    const pending = pendings.get(reader.word());
    if (pending === undefined) continue;
    reader.objects = pending.call.host.objects;
    try {
      takeEvent(pending, reader.word(), reader.word(), reader);
    } catch (error) {
      fail(pending, error);
    }
  }
  setImmediate(takeEvents);
}

function takeEvent(pending: Pending, ticket: number, made: number, reader: Reader): void {
  const { call, scope, chain } = pending;
  if (ticket === NONE) {
    pending.resolve([reader.value(), reader.isAtEnd ? undefined : reader.rest(), made]);
    return forget(pending);
  }
  const serve = () => call.serve(reader, (promise) => void settle(pending, ticket, promise));
  const withChain = chain === undefined ? serve : () => enclosing.run(chain, serve);
  answer(pending, ticket, scope === undefined ? serve() : scope.runInAsyncScope(withChain));
  call.throwIfStopped();
}

async function settle(pending: Pending, ticket: number, promise: PromiseLike<unknown>): Promise<void> {
  try {
    // The first answer, that there is a promise, has to go first.
    const result = await Promise.resolve(promise);
    answer(pending, ticket, pending.call.success(result));
  } catch (error) {
    answer(pending, ticket, pending.call.failure(error));
  }
}

function answer({ call: { host }, number }: Pending, ticket: number, parcel: Parcel): void {
  port.answer(scratch, host.engine, parcel, number, ticket);
  collect(host);
}
