// A request in the one buffer that `sdk-bridge/src/packed.rs` describes. Passing its parts as
// arguments would take nearly as long as hashing a kilobyte.

import type { External } from "../bridge/native.js";
import { asBuffer } from "../bridge/values.js";
import { type AgeOptions, parsedJson } from "./inputs.js";

export type Keys = External<"object">;

declare module "../bridge/native.js" {
  interface Native {
    judge(packed: Uint8Array, body: Uint8Array | undefined, keys?: Keys): string | null;
    judgeLater(
      packed: Uint8Array,
      body: Uint8Array | undefined,
      keys?: Keys,
    ): Promise<[report: string | null, failure: string | null]>;
    paypalMessage(body: Uint8Array, id: string, time: string, webhookId: string): string;
  }
}

export const DOWNLOAD = 0;
export const ASK = 1;
export const SUPPLIED = 2;
export const FORWARDED = 3;

const HAS_NOW = 1;
const HAS_TOLERANCE = 2;
const IGNORES_AGE = 4;
const BODY_IS_TEXT = 8;
const BODY_IS_PARSED = 16;

const HEAD = 24;
const LARGEST_KEPT = 1 << 20;

const allocate = (size: number) => {
  const buffer = Buffer.allocUnsafeSlow(size);
  return { buffer, numbers: new DataView(buffer.buffer, buffer.byteOffset, size) };
};

let kept = allocate(1 << 13);

/** The body if it is bytes, which the native library borrows. */
export function bytesOf(body: unknown): Uint8Array | undefined {
  if (typeof body !== "object" || body === null) return undefined;
  return body instanceof Uint8Array ? body : asBuffer(body);
}

/** Packs all but a body of bytes. The result is good until the next call. */
export function pack(
  mode: number,
  texts: string[],
  body: unknown,
  now: AgeOptions["now"],
  age: AgeOptions,
): Uint8Array {
  const { toleranceSeconds, ignoreAge } = age;
  // These may run a user's code, which may verify too, so they come before the first write.
  const millis = Number(now ?? 0);
  const tolerance = Number(toleranceSeconds ?? 0);
  const isParsed = typeof body !== "string" && body != null && !bytesOf(body);
  const text = typeof body === "string" ? body : isParsed ? parsedJson(body) : "";

  let joined = "";
  for (const each of texts) joined += each;
  const start = HEAD + 4 * (texts.length + 1);
  // Reserving the most that UTF-8 can need is cheaper than measuring it.
  const size = start + 3 * (joined.length + text.length);
  const room = size <= kept.buffer.length ? kept : allocate(size);
  if (size <= LARGEST_KEPT) kept = room;
  const { buffer, numbers } = room;

  buffer[0] = mode;
  buffer[1] =
    (now == null ? 0 : HAS_NOW) |
    (toleranceSeconds == null ? 0 : HAS_TOLERANCE) |
    (ignoreAge === true ? IGNORES_AGE : 0) |
    (isParsed ? BODY_IS_PARSED : typeof body === "string" ? BODY_IS_TEXT : 0);
  numbers.setUint16(2, texts.length + 1, true);
  numbers.setFloat64(8, millis, true);
  numbers.setFloat64(16, tolerance, true);

  const isAscii = buffer.write(joined, start) === joined.length;
  let end = start;
  for (let index = 0; index < texts.length; index++) {
    const length = isAscii ? texts[index].length : buffer.write(texts[index], end);
    numbers.setUint32(HEAD + 4 * index, length, true);
    end += length;
  }
  numbers.setUint32(start - 4, text === "" ? 0 : buffer.write(text, end), true);
  return buffer;
}
