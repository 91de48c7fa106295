// The official SDK's names for types, where they are narrower than ours or named differently.

import type { TEMPLATE_PROVIDERS } from "./generated/templates.js";
import type {
  BuiltRequest,
  ClaimAttempt,
  ClaimPoll,
  ClaimStatus,
  Claimed,
  DestinationTestResult,
  EmailCapture,
  PageOptions,
  Request,
  SearchOptions,
  SendOptions,
  WaitForEmailOptions,
  WaitOptions,
} from "./generated/types.js";

export type { EmailReceivedEvent } from "./verify/events.js";

/** A capture that a search found. */
export type SearchResult = Request & { slug: string };

/** A captured mail, with its parsed message. */
export type EmailRequest = Request & { kind: "email"; email: EmailCapture };

/** The answer to one poll of a claim. Checking `status` reveals the credentials. */
export type ClaimPollResult = ClaimPoll &
  ({ status: Exclude<ClaimStatus, "claimed"> } | ({ status: "claimed" } & Claimed));

/** What `forwarding.test` returns. */
export type ForwardingTestResult = DestinationTestResult;

/** One page of a list. */
export interface PaginatedResult<T> {
  items: T[];
  /** What reads the next page; absent on the last. */
  cursor?: string;
  hasMore: boolean;
}

/** The options of `requests.listPaginated`. */
export type ListPaginatedRequestsOptions = PageOptions;

/** The options of `requests.search` and `requests.count`. */
export type SearchFilters = SearchOptions;

/** The options of `requests.waitFor`. */
export type WaitForOptions = WaitOptions;

/** The options of `requests.waitForAll`. */
export type WaitForAllOptions = WaitOptions & { count: number };

/** The options of `emails.waitForAll`. */
export type WaitForEmailsOptions = WaitForEmailOptions & { count: number };

/** One operation in what `describe` returns. */
export interface OperationDescription {
  description: string;
  /** What each parameter and option means. */
  params: Record<string, string>;
}

/** What `describe` returns: the version, and the operations by name or by namespace. */
export type SDKDescription = { version: string } & Record<
  string,
  OperationDescription & Record<string, OperationDescription>
>;

/** The link and code that `sandbox.claim` returns. */
export type SandboxClaimAttempt = ClaimAttempt;

/** The id of a provider whose requests can be built. */
export type TemplateProvider = (typeof TEMPLATE_PROVIDERS)[number];

/** The options of `sendTo` and `buildRequest`. */
export type SendToOptions = SendOptions;

/** The options of `endpoints.sendTemplate`. */
export type SendTemplateOptions = SendOptions & { provider: TemplateProvider };

/** A built request, typed for `fetch`. Bytes that no provider signed stay a `Buffer`. */
export type FetchableRequest = Omit<BuiltRequest, "body"> & { body?: string };

/** One shell command for each capture. */
export type CurlExport = string[];

/** An HTTP Archive. Its entries have requests, and empty responses. */
export interface HarExport {
  log: {
    version: string;
    creator: { name: string; version: string };
    entries: {
      startedDateTime: string;
      request: {
        method: string;
        url: string;
        headers: { name: string; value: string }[];
        queryString: { name: string; value: string }[];
        bodySize: number;
        postData?: { mimeType: string; text: string; encoding?: "base64" };
      };
    }[];
  };
}

/** What `requests.export` returns. */
export type RequestsExport = CurlExport | HarExport;
