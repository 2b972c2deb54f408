// What the examples get from the command and from the service.

declare const seawall: { args: string[] };

declare module "host:store" {
  export function get(key: string): Promise<string | null>;
  export function set(key: string, value: string): Promise<void>;
}
