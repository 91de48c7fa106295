import { RawBody, asBuffer } from "../bridge/values.js";

/** Text or bytes, which are sent unchanged, or any other value, which is sent as JSON. */
export type Body = unknown;

type Tagged = { text: string } | { bytes: string } | { json: unknown };

const NOT_JSON = new Set([
  "Blob",
  "File",
  "FormData",
  "Map",
  "Promise",
  "ReadableStream",
  "Set",
  "URLSearchParams",
]);

export function writeBody(body: Body): Tagged | RawBody {
  if (typeof body === "string") return new RawBody("textAt", Buffer.from(body));
  const bytes = asBuffer(body);
  if (bytes) return new RawBody("bytesAt", bytes);
  const tag = (body as { [Symbol.toStringTag]?: string })[Symbol.toStringTag] ?? "";
  const kind = Symbol.asyncIterator in Object(body) ? "ReadableStream" : tag;
  if (NOT_JSON.has(kind)) {
    throw new TypeError(`A ${kind} as a body would be sent as {}; pass its text or bytes instead`);
  }
  // The round trip applies JSON's own rules, such as null for NaN, before the bridge's stricter ones.
  return { json: JSON.parse(JSON.stringify(body) ?? "null") };
}

export function readBody(body: Tagged): Body {
  if ("text" in body) return body.text;
  return "bytes" in body ? Buffer.from(body.bytes, "base64") : body.json;
}
