export { toError as readError } from "../bridge/failure.js";

/** One of this package's error classes. */
export type Error = globalThis.Error;
