// From the bridge's one error record to this package's error classes.

import {
  AgentAuthError,
  NetworkError,
  NotFoundError,
  PowError,
  RateLimitError,
  type RateLimitMeta,
  SandboxError,
  TemplateTooLargeError,
  TimeoutError,
  UnauthorizedError,
  WebhookVerificationError,
  WebhooksCCError,
} from "../errors.js";

export interface ErrorRecord {
  kind: string;
  message: string;
  status?: number | null;
  code?: string | null;
  hint?: string | null;
  description?: string | null;
  retryAfterMs?: number | null;
  timeoutMs?: number | null;
  rateLimit?: RateLimitMeta | null;
  details?: Record<string, unknown>;
}

function construct(record: ErrorRecord, message: string): Error {
  const status = record.status ?? 0;
  const code = record.code ?? record.kind;
  const retryAfter = record.retryAfterMs == null ? undefined : record.retryAfterMs / 1000;
  switch (record.kind) {
    case "unauthorized":
      return new UnauthorizedError(message);
    case "not_found":
      return new NotFoundError(message);
    case "rate_limited":
      return new RateLimitError(retryAfter, record.rateLimit ?? undefined);
    case "api":
    case "invalid_response":
      return new WebhooksCCError(status, message);
    case "timeout": {
      const { arrived = 0, partialResults = [], nearestMisses = [] } = record.details ?? {};
      const error = new TimeoutError(record.timeoutMs ?? 0, message);
      // Captures hold tokens and signatures, and loggers print an error's enumerable members.
      Object.defineProperty(error, "partialResults", { value: partialResults, enumerable: false });
      return Object.assign(error, { arrived, nearestMisses });
    }
    case "sandbox":
      return new SandboxError(status, code, message);
    case "verification":
      return new WebhookVerificationError(code, message);
    case "agent_auth": {
      const error = new AgentAuthError(
        code,
        status,
        record.description ?? undefined,
        record.details,
      );
      return retryAfter === undefined ? error : Object.assign(error, { retryAfter });
    }
    case "pow":
      return new PowError(message);
    case "network":
      return new NetworkError(message);
    default:
      if (code === "template_too_large") return new TemplateTooLargeError(message);
      return code === "count_out_of_range" ? new RangeError(message) : new Error(message);
  }
}

export function toError(record: ErrorRecord, options?: ErrorOptions): Error {
  const { code, hint } = record;
  // The core names a row's parameters as Rust does.
  const cause = record.message.replace(/^Invalid [a-z]+(_[a-z]+)+/, (start) =>
    start.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
  );
  const message = hint ? `${cause} — ${hint}` : cause;
  const error = Object.assign(construct(record, message), code && { code }, hint && { hint });
  error.message = message;
  if (options) Object.defineProperty(error, "cause", { value: options.cause, writable: true });
  // Taken again, so that it starts with the final name and message.
  Error.captureStackTrace(error, toError);
  return error;
}
