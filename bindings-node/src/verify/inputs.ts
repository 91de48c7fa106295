// Bodies and headers, from the forms that frameworks give to the one that the native library takes.

import { run } from "../bridge/call.js";
import { asBuffer } from "../bridge/values.js";

/** The body exactly as it arrived, before any parsing. */
export type BodyInput = string | ArrayBufferView | ArrayBuffer | null | undefined;

/** Twilio's body, which may also be its parsed form. */
export type TwilioBodyInput = BodyInput | URLSearchParams | FormData | Record<string, unknown>;

type HeaderValue = string | readonly string[] | null | undefined;

/** A fetch `Headers`, a plain object such as Node's `req.headers`, or name and value pairs. */
export type HeadersInput =
  | Headers
  | Readonly<Record<string, HeaderValue>>
  | Iterable<readonly [string, HeaderValue]>;

/** How old a signature may be. */
export interface AgeOptions {
  /** The moment to measure age from, in epoch milliseconds. The default is the clock. */
  now?: number | Date;
  /** How far a signed timestamp may be from `now`. The default, also for null, is 300. */
  toleranceSeconds?: number | null;
  /** Accept a signature of any age, and so a replayed request too. */
  ignoreAge?: boolean;
}

const PARSED = new Uint8Array();

/** The body as the native library's `bytes` and `text`. */
export function splitBody(body: unknown): [Uint8Array | undefined, string | undefined] {
  if (typeof body === "string") return [undefined, body];
  if (body == null) return [undefined, undefined];
  const bytes = body instanceof Uint8Array ? body : asBuffer(body);
  return bytes ? [bytes, undefined] : [PARSED, parsedJson(body)];
}

function parsedJson(body: object): string {
  const isForm = body instanceof URLSearchParams || body instanceof FormData;
  const fields = isForm && [...body.keys()].map((name) => [name, body.getAll(name)]);
  try {
    return JSON.stringify(fields ? Object.fromEntries(fields) : body) ?? "null";
  } catch {
    // Such as a whole request object. The core then asks for the raw bytes.
    return "null";
  }
}

let namesRead: Map<string, string[]> | undefined;

/** The values of the headers that `provider` reads, in the core's order, each ended by NUL. */
export function packHeaders(headers: HeadersInput | undefined, provider: string): string {
  namesRead ??= new Map(
    Object.entries(run<Record<string, string[]>>("verify.headersRead", [], [])),
  );
  const names = namesRead.get(provider) ?? [];
  let packed = "";
  for (const value of pick(headers ?? {}, names)) {
    const text = Array.isArray(value) ? value.join(", ") : typeof value === "string" ? value : "";
    packed += `${text.includes("\0") ? text.replaceAll("\0", "\ufffd") : text}\0`;
  }
  return packed;
}

function pick(headers: HeadersInput, names: string[]): HeaderValue[] {
  if (typeof headers !== "object") {
    throw new TypeError("Expected the headers as an object, a Headers or name and value pairs");
  }
  if (Symbol.iterator in headers) return scan(headers, names);
  // Node gives the names in lower case, so this nearly always finds them.
  const values = names.map((name) => headers[name]);
  return values.includes(undefined) ? scan(Object.entries(headers), names) : values;
}

function scan(pairs: Iterable<readonly [string, HeaderValue]>, names: string[]): HeaderValue[] {
  const values: HeaderValue[] = [];
  for (const [name, value] of pairs) {
    const index = names.indexOf(String(name).toLowerCase());
    if (index >= 0) values[index] ??= value;
  }
  return values;
}

/** A key of another type counts as missing. */
export const asKey = (key: unknown): string | undefined =>
  typeof key === "string" ? key : undefined;

export const asMillis = (now?: number | Date): number | undefined =>
  now == null ? undefined : +now;
