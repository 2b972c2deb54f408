// The native module, which `src` defines.

/** The length of a message at the start of the scratch buffer, or the message itself. */
export type Parcel = number | Buffer;

/** In the place of a resource or a ticket. */
export const NONE = -1;

export interface Port {
  engine(scratch: Buffer, settings: Parcel): Parcel;
  run(scratch: Buffer, resource: number, request: Parcel, serve: (question: Parcel) => Parcel): Parcel;
  start(scratch: Buffer, resource: number, request: Parcel): number;
  answer(scratch: Buffer, engine: number, answer: Parcel, call: number, ticket: number): void;
  nextEvent(scratch: Buffer): Parcel | null;
  keepAlive(isNeeded: boolean): void;
  close(resource: number): void;
  cancel(call: number): void;
  interrupt(call: number): boolean;
  released(engine: number): number[];
  replace(pool: number, plugin: number): boolean;
}

interface Native {
  open(wake: () => void): Port;
  runCommand(argumentList: string[]): number;
}

function load(): Native {
  const system = `${process.platform}-${process.arch}`;
  try {
    return require(`./seawall.${system}.node`);
  } catch (cause) {
    throw new Error(`This build of seawall does not run on this ${system} system`, { cause });
  }
}

export const native = load();
