import { type AgentOptionsExtras, adjustAgentOptions } from "./agent-options.js";

export type ClientOptionsExtras = AgentOptionsExtras;

export function adjustClientOptions(options: ClientOptionsExtras): object {
  if (typeof options !== "object") {
    throw new TypeError("Expected an object of options, such as { apiKey }");
  }
  return adjustAgentOptions(options);
}
