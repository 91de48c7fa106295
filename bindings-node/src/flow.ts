import { run } from "./bridge/call.js";
import { convert } from "./bridge/values.js";
import type { WebhookFlowBuilder } from "./generated/client.js";
import { writeVerifyOptions } from "./generated/conversions.js";
import type { Endpoint, Request, VerifyOptions } from "./generated/types.js";

/** How a flow checks its capture's signature. */
export interface FlowVerifyOptions extends Omit<VerifyOptions, "url"> {
  /** The URL that the provider signed, or how to work it out. The default is the endpoint's. */
  url?: string | ((endpoint: Endpoint, request: Request) => string | Promise<string>);
}

export function verifySignature(
  flow: WebhookFlowBuilder,
  { url, ...rest }: FlowVerifyOptions,
): WebhookFlowBuilder {
  const options = typeof url === "function" ? rest : { ...rest, url };
  run("WebhookFlowBuilder.verifySignature", [flow], [convert(options, writeVerifyOptions)]);
  if (typeof url === "function") flow.signedUrl(({ endpoint, request }) => url(endpoint, request));
  return flow;
}
