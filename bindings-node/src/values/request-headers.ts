import { writeMap } from "../bridge/values.js";
import type { HeadersInput } from "../verify/inputs.js";

/** A fetch `Headers`, a plain object such as Node's `req.headers`, or name and value pairs. */
export type RequestHeaders = HeadersInput;

export const writeRequestHeaders = writeMap;
