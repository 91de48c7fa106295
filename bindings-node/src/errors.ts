import type { NearMiss, Request } from "./generated/types.js";

/** A refusal by the service, or a call that ran out of time. */
export class WebhooksCCError extends Error {
  /** The HTTP status; 0 when no server answered. */
  readonly statusCode: number;
  /** What to branch on, such as `sandbox_closed`, when it is known. */
  declare readonly code?: string;
  /** What to do next. The message ends with it. */
  declare readonly hint?: string;

  constructor(statusCode: number, message: string) {
    super(message);
    this.name = "WebhooksCCError";
    this.statusCode = statusCode;
  }
}

export { WebhooksCCError as ApiError };

/** The service refused the credential (401), or no token could be had. */
export class UnauthorizedError extends WebhooksCCError {
  constructor(message = "Invalid or missing API key") {
    super(401, message);
    this.name = "UnauthorizedError";
  }
}

/** The resource does not exist, or is someone else's (404). */
export class NotFoundError extends WebhooksCCError {
  constructor(message = "Resource not found") {
    super(404, message);
    this.name = "NotFoundError";
  }
}

/** The `X-RateLimit-*` headers of a refusal. */
export interface RateLimitMeta {
  limit: number;
  remaining: number;
  reset: number;
}

/** The service asked for a pause (429). */
export class RateLimitError extends WebhooksCCError {
  /** How many seconds to pause. */
  readonly retryAfter?: number;
  /** Calls allowed in one window. */
  readonly limit?: number;
  /** Calls left in this window. */
  readonly remaining?: number;
  /** The end of the window, in seconds since the epoch. */
  readonly reset?: number;

  constructor(retryAfter?: number, meta?: RateLimitMeta) {
    super(429, retryAfter ? `Rate limited, retry after ${retryAfter}s` : "Rate limited");
    this.name = "RateLimitError";
    this.retryAfter = retryAfter;
    this.limit = meta?.limit;
    this.remaining = meta?.remaining;
    this.reset = meta?.reset;
  }
}

/** A call or a wait ran out of time. */
export class TimeoutError extends WebhooksCCError {
  /** The limit that ran out. */
  readonly timeoutMs: number;
  /** How many captures a wait saw. */
  readonly arrived: number = 0;
  /** The matches that a wait had found, oldest first. */
  readonly partialResults: Request[] = [];
  /** The captures that came closest to matching, each with the condition that it failed. */
  readonly nearestMisses: NearMiss[] = [];

  constructor(timeoutMs: number, message = `Request timed out after ${timeoutMs}ms`) {
    super(0, message);
    this.name = "TimeoutError";
    this.timeoutMs = timeoutMs;
  }
}

/** A sandbox call was refused. */
export class SandboxError extends WebhooksCCError {
  declare readonly code: string;
  /** The same as `statusCode`. */
  readonly status: number;

  constructor(status: number, code: string, message: string) {
    super(status, message);
    this.name = "SandboxError";
    this.status = status;
    this.code = code;
  }
}

/** A rendered JSON template is larger than its limit. */
export class TemplateTooLargeError extends Error {
  override name = "TemplateTooLargeError";
}

/** A signed delivery does not verify. */
export class WebhookVerificationError extends WebhooksCCError {
  /** `missing_headers`, `timestamp_out_of_range`, `invalid_signature` or `invalid_payload`. */
  declare readonly code: string;

  constructor(code: string, message: string) {
    super(400, message);
    this.name = "WebhookVerificationError";
    this.code = code;
  }
}

/** A step of registration, claim or token exchange was refused. */
export class AgentAuthError extends Error {
  /** The protocol's code, such as `invalid_grant`, `expired_token` or `access_denied`. */
  readonly code: string;
  /** The HTTP status; 0 when no server answered. */
  readonly status: number;
  /** The server's own words about the code. */
  readonly description?: string;
  /** The rest of the answer. It can hold a claim token, so printing the error leaves it out. */
  declare readonly details: Record<string, unknown>;
  /** How many seconds the server asked the caller to pause. */
  declare readonly retryAfter?: number;
  /** What to do next. The message ends with it. */
  declare readonly hint?: string;

  constructor(code: string, status: number, description?: string, details = {}) {
    super(`${code} (HTTP ${status})${description ? `: ${description}` : ""}`);
    this.name = "AgentAuthError";
    this.code = code;
    this.status = status;
    this.description = description;
    Object.defineProperty(this, "details", { value: details });
  }
}

/** A proof-of-work challenge is unacceptable. */
export class PowError extends Error {
  override name = "PowError";
}

/** The server could not be reached, or the connection broke. `fetch` also throws a `TypeError`. */
export class NetworkError extends TypeError {
  override name = "NetworkError";
  declare readonly code?: string;
  /** What to do next. The message ends with it. */
  declare readonly hint?: string;
}
