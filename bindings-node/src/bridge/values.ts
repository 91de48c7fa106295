// The few values whose form in JavaScript is not their form in the bridge's JSON.

import { inspect } from "node:util";
import { isAnyArrayBuffer, isDate } from "node:util/types";

import type { HostFunction } from "./resource.js";

/** Changes a value that is neither null nor undefined. */
export type Convert = (value: never) => unknown;

/** A user's function among a call's arguments. */
export class Callback {
  constructor(readonly run: HostFunction) {}
}

/** A body among a call's arguments, which travels beside their JSON. */
export class RawBody {
  constructor(
    readonly form: "textAt" | "bytesAt",
    readonly data: Uint8Array,
  ) {}
}

/** Converts a value, if there is one. */
export function convert<T>(value: unknown, change: Convert): T {
  return (value == null ? value : change(value as never)) as T;
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Refuses a promise, which JSON would write as an empty object. */
export function awaited<T>(value: T): T {
  if (typeof (value as Partial<PromiseLike<unknown>> | null)?.then !== "function") return value;
  throw new TypeError("Expected a value, but got a Promise; await it first");
}

/** A copy with some fields converted. A value of the wrong type is left for the core to refuse. */
export function withFields(value: unknown, changes: Record<string, Convert>): unknown {
  if (!isObject(value)) return value;
  const copy = { ...awaited(value) };
  for (const name in changes) {
    if (value[name] != null) copy[name] = changes[name](value[name] as never);
  }
  return copy;
}

/** Keeps some fields out of `console.log`. They are still read, copied and serialized as usual. */
export function hiding<T>(value: T, secrets: string[]): T {
  if (!isObject(value)) return value;
  const hidden = Object.fromEntries(secrets.map((name) => [name, () => "<hidden>"]));
  return Object.defineProperty(value, inspect.custom, { value: () => withFields(value, hidden) });
}

export function each(change: Convert): Convert {
  return (list: unknown) =>
    Array.isArray(list) ? list.map((item) => convert(item, change)) : list;
}

export function unlessText(change: Convert): Convert {
  return (value: unknown) => (typeof value === "string" ? value : convert(value, change));
}

export function eachValue(change: Convert): Convert {
  return (map: unknown) =>
    isObject(map)
      ? Object.fromEntries(Object.entries(map).map(([key, item]) => [key, convert(item, change)]))
      : map;
}

const unchanged = (value: unknown) => value;

/** For the result of an observer, which may be anything. */
export const ignore = (): null => null;

/** A function is truthy, so a matcher that was left uncalled would pass everything. */
export function passes(verdict: unknown): boolean {
  if (typeof verdict !== "function") return Boolean(verdict);
  throw new TypeError("A match function returned a function; call it, as in matchVerified()");
}

/** `read` converts the function's argument, and `write` its result. */
export function writeFunction(changes: { read?: Convert; write?: Convert }): Convert {
  const { read = unchanged, write = unchanged } = changes;
  return (run: unknown) => {
    if (typeof run !== "function") {
      throw new TypeError(`Expected a function, but got a value of type ${typeof run}`);
    }
    return new Callback(async (argument) => write((await run(convert(argument, read))) as never));
  };
}

/** A view of the same memory, or undefined if the value is not binary. */
export function asBuffer(value: unknown): Uint8Array | undefined {
  if (isAnyArrayBuffer(value)) return Buffer.from(value);
  if (!ArrayBuffer.isView(value)) return undefined;
  return Buffer.from(value.buffer, value.byteOffset, value.byteLength);
}

export function writeBytes(value: unknown): string {
  const bytes = typeof value === "string" ? Buffer.from(value) : asBuffer(value);
  if (!bytes)
    throw new TypeError(`Expected bytes or text, but got a value of type ${typeof value}`);
  return (bytes as Buffer).toString("base64");
}

export const readBytes = (base64: string): Uint8Array => Buffer.from(base64, "base64");

export const readDate = (iso: string): Date => new Date(iso);

export const writeMoment = (value: unknown): unknown => (isDate(value) ? value.getTime() : value);

/** `Headers`, `Map` and `URLSearchParams` keep their entries where JSON does not look. */
export function writeMap(value: object): unknown {
  const hasEntries = isObject(value) && Symbol.iterator in value;
  return hasEntries ? Object.fromEntries(value as Iterable<[string, unknown]>) : value;
}
