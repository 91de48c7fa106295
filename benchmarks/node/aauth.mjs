// Signing and verifying AAuth requests beside @hellocoop/httpsig with jose, with keys cached.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import * as httpsig from "@hellocoop/httpsig";
import { AgentVerifier, SigningAgent } from "@webhooks-cc/sdk";
import * as jose from "jose";

import { compare, fixtures } from "./measure.js";

const [issuer, url] = [process.env.WHK_BASE_URL, "https://api.example/v1/orders"];
const folder = mkdtempSync(join(tmpdir(), "aauth-"));
const agent = new SigningAgent(issuer, { keyFile: join(folder, "key.json") });
const signingKey = JSON.parse(readFileSync(join(folder, "key.json"), "utf8"));
rmSync(folder, { recursive: true });

const verifier = new AgentVerifier({ trustedIssuers: [issuer], authorities: ["api.example"] });
const keys = jose.createRemoteJWKSet(new URL(`${issuer}/.well-known/jwks.json`));
const checks = { issuer, typ: "aa-agent+jwt", algorithms: ["Ed25519"] };
const signing = { signingKey, signatureKey: { type: "jwt", jwt: (await agent.token()).token } };

for (const { size, captures } of [{ size: "no body" }, ...(await fixtures())]) {
  const body = captures && Buffer.from(captures[0].body);
  const unsigned = { headers: { "content-type": "application/json" }, body };
  const headers = { ...unsigned.headers, ...(await agent.sign("POST", url, unsigned)) };
  const request = { method: "POST", authority: "api.example", path: "/v1/orders", headers, body };
  const headline = size === "1 KB" ? "Node: verify an AAuth request" : undefined;

  await compare(
    { name: `AAuth verify, ${size}`, beside: "@hellocoop/httpsig, jose", target: 5, headline },
    async () => (await verifier.verify("POST", url, { headers, body })).agent,
    async () => {
      const { verified, jwt } = await httpsig.verify(request);
      assert.ok(verified);
      return jose.jwtVerify(jwt.raw, keys, checks);
    },
  );
  await compare(
    { name: `AAuth sign, ${size}`, beside: "@hellocoop/httpsig", target: 1 },
    () => agent.sign("POST", url, unsigned),
    () => httpsig.fetch(url, { method: "POST", ...unsigned, ...signing, dryRun: true }),
  );
}
