// The events that webhooks.cc forwards as JSON.

import type { EmailAddress, EmailAttachment } from "../generated/types.js";

interface Captured {
  id: string;
  endpoint: { slug: string; name: string | null };
  /** When it was captured, in ISO 8601. */
  receivedAt: string;
  headers: Record<string, string>;
  size: number;
}

/** A captured HTTP request. */
export interface RequestReceivedEvent {
  type: "request.received";
  timestamp: string;
  data: Captured & {
    method: string;
    path: string;
    /** As it was sent, without the `?`. */
    query: string | null;
    contentType: string | null;
    ip: string;
    /** Null when the body is empty or not UTF-8. */
    body: string | null;
    /** The body when it is not UTF-8. */
    bodyBase64: string | null;
  };
}

/** A captured mail. */
export interface EmailReceivedEvent {
  type: "email.received";
  timestamp: string;
  data: Captured & {
    address: string;
    tag: string | null;
    subject: string | null;
    from: EmailAddress | null;
    to: EmailAddress[];
    cc: EmailAddress[];
    replyTo: EmailAddress[];
    date: string | null;
    messageId: string | null;
    inReplyTo: string[];
    text: string | null;
    html: string | null;
    replyText: string | null;
    fields?: Record<string, string | null>;
    codes?: string[];
    links?: { url: string; text: string | null }[];
    attachments: EmailAttachment[];
    auth: Record<"spf" | "dkim" | "dmarc" | "tls", string | null>;
    spam?: { score: number; required: number; action: string } | null;
    truncated: { text: boolean; html: boolean };
    test: boolean;
  };
}
