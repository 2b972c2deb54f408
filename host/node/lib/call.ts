// One operation of the engine's, and the answers to its script's questions.

import { HostError, SeawallError } from "./errors.js";
import { type Described, errorOf } from "./failure.js";
import { type Host, Question } from "./host.js";
import { type RequestParts, askHandler } from "./http.js";
import type { Parcel } from "./native.js";
import { type CallOptions, type Level, Report, type SharedOptions, type Usage } from "./options.js";
import type { Reader } from "./reader.js";
import { Writer } from "./writer.js";

/** They are in the engine's order. */
export const enum Operation {
  Call,
  Eval,
  EvalText,
  Set,
  Load,
  LoadFile,
  LoadArtifact,
  Types,
  Repl,
  Fork,
  Instantiate,
  Pool,
  IsSpent,
  Fetch,
  ReadHeap,
  Debugger,
  Post,
  NextMessage,
  Disconnect,
}

const enum Flag {
  WantsLogs = 1,
  WantsReport = 2,
  MayWait = 4,
}

const enum Answer {
  Value,
  Error,
  Promise,
  Stop,
}

/** As many as the engine can tell apart. */
const REMEMBERED_ERRORS = 256;

/** Takes the promise of a host function. */
export type Defer = (promise: PromiseLike<unknown>) => void;

/** A call, a load or any other operation, from its request to its result. */
export class Call {
  readonly signal: AbortSignal | undefined;
  private readonly report: Report | undefined;
  private readonly console: SharedOptions["console"];
  /** Those that the engine takes. */
  private readonly options: object | undefined;
  private raised: Map<number, unknown> | undefined;
  private failures = 0;
  private fetches: AbortController | undefined;
  /** Why the script has been stopped. */
  private stopped: { reason: unknown } | undefined;

  constructor(
    readonly host: Host,
    readonly resource: number,
    options: CallOptions | undefined,
  ) {
    this.console = host.console;
    if (options === undefined) return;
    if (typeof options !== "object" || options === null) {
      throw new TypeError("the options must be an object; `apply` passes several arguments");
    }
    const { signal, report, console = host.console, ...rest } = options;
    if (report !== undefined && !(report instanceof Report)) throw new TypeError("report must be a Report");
    if (signal !== undefined && typeof signal?.throwIfAborted !== "function") {
      throw new TypeError("signal must be an AbortSignal");
    }
    if (console && typeof console !== "function") throw new TypeError("console must be a function of a level and a text");
    if (report !== undefined) Object.assign(report, new Report());
    signal?.throwIfAborted();
    [this.signal, this.report, this.console, this.options] = [signal, report, console, rest];
  }

  /** Whether any of the user's code can run for it. */
  get callsBack(): boolean {
    return this.host.hasFunctions || Boolean(this.console);
  }

  get hasReport(): boolean {
    return this.report !== undefined;
  }

  request(operation: Operation, given: readonly unknown[], mayWait: boolean): Parcel {
    const wanted = this.report ? Flag.WantsReport | Flag.WantsLogs : this.console ? Flag.WantsLogs : 0;
    const writer = new Writer(this.host.objects).integer(operation).integer(wanted | (mayWait ? Flag.MayWait : 0));
    writer.add(this.options, "options");
    for (let index = 0; index < given.length; index++) writer.add(given[index], "argument");
    return writer.finish();
  }

  /** Answers a question. If the console throws, or the signal has been aborted, the answer stops the script. */
  serve(question: Reader, defer?: Defer): Parcel {
    const number = question.value() as number;
    if (number === Question.Log) return this.log(question.value() as Level, question.value() as string);
    try {
      const result = this.runFunction(number, question.rest(), defer === undefined);
      if (this.signal?.aborted) return this.stop(this.signal.reason);
      if (!isThenable(result)) return this.success(result);
      if (defer === undefined) {
        result.then(undefined, () => {});
        throw onlyAsync(this.host.functions[number - Question.FirstFunction].name);
      }
      defer(result);
      return this.answer(Answer.Promise).finish();
    } catch (error) {
      return this.failure(error);
    }
  }

  private runFunction(number: number, given: unknown[], isBlocking: boolean): unknown {
    if (number === Question.Fetch) {
      if (isBlocking) throw onlyAsync("the handler of fetch");
      const [request, room] = given as [RequestParts, number];
      return askHandler(this.host.fetch!, request, room, (this.fetches ??= new AbortController()).signal);
    }
    const { name, run, isAsync } = this.host.functions[number - Question.FirstFunction];
    if (isAsync && isBlocking) throw onlyAsync(name);
    return run(...given);
  }

  private log(level: Level, text: string): Parcel {
    const { report, console } = this;
    try {
      report?.logs.push({ level, text });
      console?.(level, text);
      this.signal?.throwIfAborted();
    } catch (error) {
      return this.stop(error);
    }
    return this.success(undefined);
  }

  private answer(kind: Answer): Writer {
    return new Writer(this.host.objects).integer(kind);
  }

  stop(reason: unknown): Parcel {
    this.stopped ??= { reason };
    return this.answer(Answer.Stop).finish();
  }

  success(result: unknown): Parcel {
    return this.answer(Answer.Value).add(result, "result").finish();
  }

  failure(error: unknown): Parcel {
    const number = ++this.failures;
    (this.raised ??= new Map()).set(number, error).delete(number - REMEMBERED_ERRORS);
    try {
      const thrown = error instanceof HostError ? error : new HostError(messageOf(error));
      return this.answer(Answer.Error).integer(number).add(thrown, "error").finish();
    } catch (refusal) {
      return this.failure(refusal instanceof SeawallError ? refusal : new Error("a host function has failed"));
    }
  }

  throwIfStopped(): void {
    if (this.stopped !== undefined) throw this.stopped.reason;
  }

  /** Gives the value of what has ended it, or throws its error. */
  conclude(value: unknown, tail: unknown[] | undefined): unknown {
    const [described, report] = (tail ?? []) as [Described?, { usage: Usage }?];
    if (this.report !== undefined) Object.assign(this.report, report);
    this.throwIfStopped();
    if (described === undefined) return value;
    const error = errorOf(described, this.raised);
    if (error instanceof SeawallError) error.usage = report?.usage;
    throw error;
  }

  end(): void {
    this.fetches?.abort();
  }
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof value === "object" && value !== null && typeof (value as PromiseLike<unknown>).then === "function";
}

function onlyAsync(name: string): Error {
  return new TypeError(`${name} is async, so only an async call can use it`);
}

function messageOf(error: unknown): string {
  const message = (error as Error | undefined)?.message;
  return typeof message === "string" ? message : String(error);
}
