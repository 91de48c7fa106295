// Bodies and headers, from the forms that frameworks give to the one that the native library takes.

import { run } from "../bridge/call.js";
import { toError } from "../bridge/failure.js";
import { awaited } from "../bridge/values.js";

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

export const AGE_OPTIONS = ["now", "toleranceSeconds", "ignoreAge"];

/** These options travel in a buffer, where the bridge cannot see a misspelt name. */
export function refuseUnknown(options: object, names: string[]): void {
  for (const name in options) {
    if (names.includes(name)) continue;
    throw toError({
      kind: "invalid_input",
      code: "unknown_option",
      message: `Unknown option ${JSON.stringify(name)}`,
      hint: `The options are ${names.join(", ")}`,
    });
  }
}

/** A body that a framework has parsed, with all values of a form's repeated names. */
export function parsedJson(body: unknown): string {
  if (awaited(body) instanceof ReadableStream) {
    throw new TypeError(
      "The body is a stream that has not been read; for a fetch Request, pass " +
        "await request.arrayBuffer() as the body and request.headers as the headers",
    );
  }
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

/** Adds to `texts` the values of the headers that `provider` reads, in the core's order. */
export function withHeaders(
  texts: string[],
  headers: HeadersInput | undefined,
  provider: string,
): string[] {
  namesRead ??= new Map(
    Object.entries(run<Record<string, string[]>>("verify.headersRead", [], [])),
  );
  for (const value of pick(headers ?? {}, namesRead.get(provider) ?? [])) {
    texts.push(Array.isArray(value) ? value.join(", ") : asText(value));
  }
  return texts;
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

/** A value of another type counts as missing. */
export const asText = (value: unknown): string => (typeof value === "string" ? value : "");
