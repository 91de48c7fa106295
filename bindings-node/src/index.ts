// `import` and `require` both load this CommonJS build, so there is one of each class.

export * from "./bodies.js";
export * from "./errors.js";
export * from "./extracts.js";
export * from "./generated/index.js";
export { type SSEFrame, parseSSE } from "./sse.js";
export * from "./verify/index.js";
export { matchAll, matchAny } from "./values/matcher.js";

export type * from "./aliases.js";
export type { CallOptions } from "./bridge/call.js";
export type { FlowVerifyOptions } from "./flow.js";
export type { Cursor } from "./bridge/cursor.js";
export type { SolveOptions } from "./values/agent-options.js";
export type { Matcher, Predicate } from "./values/matcher.js";
