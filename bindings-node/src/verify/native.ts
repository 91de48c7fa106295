// What `native/verify.rs` exports. A body is `bytes` or `text`; with both, `text` is the JSON of a
// body that has been parsed.

import type { External } from "../bridge/native.js";

export type Keys = External<"keys">;
export type Certificate = External<"certificate">;

declare module "../bridge/native.js" {
  interface Native {
    decodeKeys(provider: string, keys: string[], tolerance?: number | null): Keys;
    judge(
      provider: string,
      keys: Keys | undefined,
      secret: string | undefined,
      publicKey: string | undefined,
      bytes: Uint8Array | undefined,
      text: string | undefined,
      headers: string,
      url: string | undefined,
      method: string | undefined,
      now: number | undefined,
      tolerance: number | null | undefined,
      ignoreAge: boolean,
      certificate?: Certificate,
    ): string | null;
    forwarded(
      kind: "email" | "request" | "json" | "relayed",
      secret: string,
      bytes: Uint8Array | undefined,
      text: string | undefined,
      headers: string,
      now: number | undefined,
      tolerance: number | null | undefined,
      ignoreAge: boolean,
    ): string;
    paypalMessage(body: Uint8Array, id: string, time: string, webhookId: string): string;
    suppliedCertificate(succeeded: boolean, text: string): Certificate;
    downloadCertificate(url: string): Promise<Certificate>;
  }
}
