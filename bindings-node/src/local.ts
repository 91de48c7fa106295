// `@webhooks-cc/sdk/local`: the embedded server.

export * from "./generated/local.js";
export type { Calls, ConnectedAgent, Fault, LocalServerOptions } from "./generated/types.js";
