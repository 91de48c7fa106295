// Verifying the signatures of providers.

import { direct, run } from "../bridge/call.js";
import { toError } from "../bridge/failure.js";
import { native } from "../bridge/native.js";
import type { Handle } from "../bridge/resource.js";
import { awaited } from "../bridge/values.js";
import type { VERIFY_PROVIDERS } from "../generated/templates.js";
import type { SignatureCheck } from "../generated/types.js";
import {
  AGE_OPTIONS,
  type AgeOptions,
  type BodyInput,
  type HeadersInput,
  type TwilioBodyInput,
  asText,
  refuseUnknown,
  withHeaders,
} from "./inputs.js";
import { ASK, DOWNLOAD, type Keys, SUPPLIED, bytesOf, pack } from "./packed.js";

/** The id of a provider whose signatures can be verified. */
export type VerifyProvider = (typeof VERIFY_PROVIDERS)[number];

/** A captured request, or the body and headers of one that a server has just received. */
export interface SignedRequest {
  body?: TwilioBodyInput;
  /** A capture's exact bytes in base64, where `body` lost some. */
  bodyRaw?: string | null;
  headers: HeadersInput;
  method?: string;
  /** When it was captured. Its signature's age is measured from then. */
  receivedAt?: number;
}

/** What a check may need besides the request and the key. */
export interface VerifyTerms extends AgeOptions {
  /** The URL that the provider called, for Twilio, Square and HubSpot. */
  url?: string | URL;
  /** The HTTP method, for HubSpot. The default is the request's, or else POST. */
  method?: string;
  /** Gives the PEM at one of PayPal's URLs, in place of a download. What it gives is trusted. */
  fetchCertificate?: (url: string) => string | Promise<string>;
}

/** The options of `verifySignature` and `checkSignature`. */
export interface VerifySignatureOptions extends VerifyTerms {
  provider: VerifyProvider;
  /** The signing secret; for PayPal, the webhook id. */
  secret?: string;
  /** The key for Discord and SendGrid. */
  publicKey?: string;
}

/** The result of `verifySignature`. */
export interface SignatureVerificationResult {
  valid: boolean;
}

const OPTIONS = [
  "provider",
  "secret",
  "publicKey",
  "url",
  "method",
  "fetchCertificate",
  ...AGE_OPTIONS,
];

type Outcome = SignatureCheck | { certificateUrl: string };

/** Not async, so that only PayPal pays for a second promise. */
export function judge(
  request: SignedRequest,
  options: VerifySignatureOptions,
  keys?: Keys,
  mode = ASK,
  certificate = "",
): SignatureCheck | Promise<SignatureCheck> {
  const { provider, secret, publicKey, url, method = request.method } = options;
  awaited(request);
  refuseUnknown(options, OPTIONS);
  if (Array.isArray(secret ?? publicKey)) {
    throw new TypeError(
      "Expected one key; for several, use new Verifier({ provider, secret: [old, next] })",
    );
  }
  const body = request.bodyRaw ? Buffer.from(request.bodyRaw, "base64") : request.body;
  const texts = [
    asText(provider),
    asText(secret),
    asText(publicKey),
    String(url ?? ""),
    asText(method),
    certificate,
  ];
  withHeaders(texts, request.headers, provider);
  const packed = pack(mode, texts, body, options.now ?? request.receivedAt, options);
  if (mode === DOWNLOAD) {
    return native.judgeLater(packed, bytesOf(body), keys).then(([report, failure]) => {
      if (failure !== null) throw toError(JSON.parse(failure));
      return readReport(report) as SignatureCheck;
    });
  }
  const outcome = readReport(direct(() => native.judge(packed, bytesOf(body), keys)));
  if ("valid" in outcome) return outcome;
  if (!options.fetchCertificate) return judge(request, options, keys, DOWNLOAD);
  return fetchCertificate(outcome.certificateUrl, options).then((pem) =>
    judge(request, options, keys, SUPPLIED, pem),
  );
}

function readReport(report: string | null): Outcome {
  return report === null
    ? { valid: true, reason: null, message: null, ageSeconds: null }
    : JSON.parse(report);
}

async function fetchCertificate(url: string, terms: VerifyTerms): Promise<string> {
  try {
    return String(await terms.fetchCertificate?.(url));
  } catch (cause) {
    const message = "Could not get PayPal's certificate: fetchCertificate threw";
    throw toError({ kind: "network", code: "certificate_unavailable", message }, { cause });
  }
}

/** The `valid` of a check, waiting for it only if that is needed. */
export function isValid(check: ReturnType<typeof judge>): boolean | Promise<boolean> {
  return "valid" in check ? check.valid : check.then(({ valid }) => valid);
}

/**
 * Tells whether a request carries a fresh, genuine signature of the provider.
 *
 * Nothing that a sender writes makes it throw. A mistake in the options does, and so does a PayPal
 * certificate that cannot be fetched.
 */
export async function verifySignature(
  request: SignedRequest,
  options: VerifySignatureOptions,
): Promise<SignatureVerificationResult> {
  const valid = isValid(judge(request, options));
  return { valid: typeof valid === "boolean" ? valid : await valid };
}

/** Like `verifySignature`, but says why a request fails. */
export async function checkSignature(
  request: SignedRequest,
  options: VerifySignatureOptions,
): Promise<SignatureCheck> {
  return judge(request, options);
}

/** The options of a `Verifier`. */
export interface VerifierOptions extends VerifyTerms {
  provider: VerifyProvider;
  /** One secret or several. Any one is enough, so old and new can overlap during a rotation. */
  secret?: string | readonly string[];
  /** The same for Discord and SendGrid. */
  publicKey?: string | readonly string[];
}

/** Verifies many requests with keys that are decoded once. */
export class Verifier {
  readonly #keys: Keys;
  readonly #options: VerifySignatureOptions;

  constructor({ secret, publicKey, ...options }: VerifierOptions) {
    refuseUnknown(options, OPTIONS);
    const keys = [secret ?? publicKey].flat().map(asText);
    this.#keys = run<Handle>("Keys.new", [], [options.provider, keys]).external;
    this.#options = options;
  }

  /** Like `verifySignature`. `terms` override the constructor's for this request. */
  async verify(request: SignedRequest, terms?: VerifyTerms): Promise<SignatureVerificationResult> {
    return { valid: await isValid(this.#judge(request, terms)) };
  }

  /** Like `checkSignature`. */
  async check(request: SignedRequest, terms?: VerifyTerms): Promise<SignatureCheck> {
    return this.#judge(request, terms);
  }

  #judge(request: SignedRequest, terms?: VerifyTerms): ReturnType<typeof judge> {
    return judge(request, terms ? { ...this.#options, ...terms } : this.#options, this.#keys);
  }
}

/** The text that PayPal signs for one delivery. */
export function buildPayPalTransmissionMessage(
  body: BodyInput,
  transmissionId: string,
  transmissionTime: string,
  webhookId: string,
): string {
  const bytes = bytesOf(body) ?? Buffer.from((body ?? "") as string);
  return native.paypalMessage(bytes, transmissionId, transmissionTime, webhookId);
}
