import type { CallOptions } from "../bridge/call.js";

/** Settings of a proof of work. */
export interface SolveOptions extends CallOptions {
  /** Has no effect: the work runs on other threads, so the event loop stays free. */
  yieldEveryMs?: number;
}

export interface AgentOptionsExtras {
  /** Settings of the proof of work, where the call does one. */
  solve?: SolveOptions;
  /** Refused, because requests do not go through `fetch`. See `proxy` and `caFile`. */
  fetch?: never;
}

export function adjustAgentOptions(options: AgentOptionsExtras): object {
  if (options.fetch != null) {
    throw new TypeError(
      "A custom fetch is not supported, because requests do not go through fetch. For a proxy use " +
        "the proxy option, for a private CA the caFile option or NODE_EXTRA_CA_CERTS, and for " +
        "tests LocalServer from @webhooks-cc/sdk/local.",
    );
  }
  return options;
}
