export * from "../generated/providers.js";
export * from "./forwarded.js";
export {
  Verifier,
  buildPayPalTransmissionMessage,
  checkSignature,
  verifySignature,
} from "./signature.js";

export type * from "./events.js";
export type { AgeOptions, BodyInput, HeadersInput, TwilioBodyInput } from "./inputs.js";
export type {
  SignatureVerificationResult,
  SignedRequest,
  VerifierOptions,
  VerifyProvider,
  VerifySignatureOptions,
  VerifyTerms,
} from "./signature.js";
