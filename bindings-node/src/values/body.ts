import { RawBody, asBuffer } from "../bridge/values.js";

/** Text or bytes, which are sent unchanged, or any other value, which is sent as JSON. */
export type Body = unknown;

type Tagged = { text: string } | { bytes: string } | { json: unknown };

export function writeBody(body: Body): Tagged | RawBody {
  if (typeof body === "string") return new RawBody("textAt", Buffer.from(body));
  const bytes = asBuffer(body);
  if (bytes) return new RawBody("bytesAt", bytes);
  const kind = (body as { [Symbol.toStringTag]?: string })[Symbol.toStringTag] ?? "";
  if (["Blob", "File", "FormData", "Promise", "ReadableStream", "URLSearchParams"].includes(kind)) {
    throw new TypeError(`A ${kind} as a body would be sent as {}; pass its text or bytes instead`);
  }
  // The round trip applies JSON's own rules, such as null for NaN, before the bridge's stricter ones.
  return { json: JSON.parse(JSON.stringify(body) ?? "null") };
}

export function readBody(body: Tagged): Body {
  if ("text" in body) return body.text;
  return "bytes" in body ? Buffer.from(body.bytes, "base64") : body.json;
}
