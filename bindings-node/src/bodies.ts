// Reading bodies. These differ from the core's functions only in giving undefined for "nothing".

import { run } from "./bridge/call.js";
import type { Request } from "./generated/types.js";

/** A capture, or just the parts of one that say what its body is. */
export type BodySource = Partial<Request>;

/** The fields of a form. A repeated name gives an array. */
export type ParsedFormBody = Record<string, string | string[]>;

/** The value at a path such as `data.items.0.id` in the JSON body, if there is one. */
export function extractJsonField<T = unknown>(request: BodySource, path: string): T | undefined {
  return run<T[]>("bodies.findJsonField", [], [request, path])[0];
}

/** The body as JSON, whatever its content type, or undefined when it is not JSON. */
export function parseJsonBody(request: BodySource): unknown {
  return extractJsonField(request, "");
}

/** The fields of a URL-encoded form, or undefined for another content type. */
export function parseFormBody(request: BodySource): ParsedFormBody | undefined {
  return run<ParsedFormBody | null>("bodies.parseFormBody", [], [request]) ?? undefined;
}

/** The body as its content type says: JSON, form fields, or else the text. */
export function parseBody(request: BodySource): unknown {
  return run<unknown>("bodies.parseBody", [], [request]) ?? parseJsonBody(request);
}

/** The JSON or form body of an HTTP capture, if it has one. */
export function payloadSample(request: BodySource): unknown {
  return run<unknown>("schema.payloadSample", [], [request]) ?? undefined;
}
