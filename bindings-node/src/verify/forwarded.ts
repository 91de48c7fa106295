// Verifying what webhooks.cc itself forwards.

import { direct } from "../bridge/call.js";
import { native } from "../bridge/native.js";
import type { RelayedRequestInfo } from "../generated/types.js";
import type { EmailReceivedEvent, RequestReceivedEvent } from "./events.js";
import {
  AGE_OPTIONS,
  type AgeOptions,
  type BodyInput,
  type HeadersInput,
  asText,
  refuseUnknown,
  withHeaders,
} from "./inputs.js";
import { FORWARDED, bytesOf, pack } from "./packed.js";

/** The options of the verifiers of forwarded JSON. */
export type VerifyForwardedEmailOptions = AgeOptions;

function verify<T>(
  kind: "email" | "request" | "json" | "relayed",
  body: BodyInput,
  headers: HeadersInput,
  secret: string,
  age: AgeOptions = {},
): T {
  refuseUnknown(age, AGE_OPTIONS);
  const texts = withHeaders([kind, asText(secret), "", "", "", ""], headers, "forwarded");
  const packed = pack(FORWARDED, texts, body, age.now, age);
  return JSON.parse(direct(() => native.judge(packed, bytesOf(body))) as string);
}

/**
 * Verifies a forwarded email, and gives its event.
 *
 * A delivery that fails throws a `WebhookVerificationError`, whose `code` is `missing_headers`,
 * `timestamp_out_of_range`, `invalid_signature` or `invalid_payload`.
 */
export async function verifyForwardedEmail(
  body: BodyInput,
  headers: HeadersInput,
  secret: string,
  options?: AgeOptions,
): Promise<EmailReceivedEvent> {
  return verify("email", body, headers, secret, options);
}

/** Like `verifyForwardedEmail`, for a request that is forwarded as JSON. */
export async function verifyForwardedRequest(
  body: BodyInput,
  headers: HeadersInput,
  secret: string,
  options?: AgeOptions,
): Promise<RequestReceivedEvent> {
  return verify("request", body, headers, secret, options);
}

/** Like `verifyForwardedEmail`, for any JSON, such as the output of a body template. */
export async function verifyForwardedJson<T = unknown>(
  body: BodyInput,
  headers: HeadersInput,
  secret: string,
  options?: AgeOptions,
): Promise<T> {
  return verify("json", body, headers, secret, options);
}

/** Verifies a request that was forwarded as received. Retries keep its time, so any age passes. */
export async function verifyRelayedRequest(
  body: BodyInput,
  headers: HeadersInput,
  secret: string,
): Promise<RelayedRequestInfo> {
  return verify("relayed", body, headers, secret);
}
