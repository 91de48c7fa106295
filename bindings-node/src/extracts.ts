// Reading mail. These take a capture or a bare message, which the core's functions do not.

import type { EmailRequest } from "./aliases.js";
import { run } from "./bridge/call.js";
import { awaited } from "./bridge/values.js";
import { INBOUND_EMAIL_FORMATS } from "./generated/email.js";
import type {
  EmailContent,
  EmailExtracts,
  InboundEmailFormat,
  Request,
} from "./generated/types.js";

/** A captured mail, or just its subject, text and HTML. */
export type EmailSource = Request | { [Part in keyof EmailContent]?: EmailContent[Part] | null };

function asCapture(source: EmailSource): object {
  if (typeof awaited(source) !== "object" || source === null || Array.isArray(source)) {
    throw new TypeError("Expected one mail, or { subject, text, html }");
  }
  if ("method" in source) return source;
  if ("email" in source) return { kind: "email", ...source };
  const { subject, text, html } = source;
  return { kind: "email", email: { subject, text, html } };
}

/** The one-time codes and the links in a mail, the likeliest first. */
export function extractFromEmail(email: EmailSource): EmailExtracts {
  return run("email.extractFromEmail", [], [asCapture(email)]);
}

/** The likeliest one-time code in a mail, or null. */
export function extractCode(email: EmailSource): string | null {
  return run("email.extractCode", [], [asCapture(email)]);
}

/** The likeliest link in a mail, or null. `actionOnly` asks for one that confirms or signs in. */
export function extractLink(email: EmailSource, options?: { actionOnly?: boolean }): string | null {
  return run("email.extractLink", [], [asCapture(email), options]);
}

/** Tells whether a capture is a mail that carries its parsed message. */
export function isEmailRequest(request: Request): request is EmailRequest {
  return run("matchers.isEmailRequest", [], [request]);
}

/** Tells whether a value names a mail service whose inbound webhook can be imitated. */
export function isInboundEmailFormat(value: unknown): value is InboundEmailFormat {
  return INBOUND_EMAIL_FORMATS.some((format) => format === value);
}
