// Verifying a signature, beside the provider's own library. Neither side parses the body.

import assert from "node:assert/strict";

import * as octokit from "@octokit/webhooks-methods";
import { buildRequest, verifyGitHubSignature, verifyStripeSignature } from "@webhooks-cc/sdk";
import Stripe from "stripe";

const secret = "whsec_00112233445566778899aabbccddeeff";

/** Microseconds for one call. A library that is synchronous is not made to wait. */
async function time(verify, calls) {
  const began = performance.now();
  for (let call = 0; call < calls; call++) {
    const valid = verify();
    assert.ok(valid === true || (await valid));
  }
  return ((performance.now() - began) * 1000) / calls;
}

for (const [kilobytes, target] of [
  [1, 2],
  [100, 1 / 1.05],
]) {
  const text = "x".repeat(kilobytes * 1024);
  const bytes = Buffer.from(text);
  const sign = async (provider, header) =>
    (await buildRequest("https://shop.example/", { provider, secret, body: text })).headers[header];
  const stripe = await sign("stripe", "stripe-signature");
  const github = await sign("github", "x-hub-signature-256");
  const pair = (body) => [
    () => verifyStripeSignature(body, stripe, secret),
    () => Stripe.webhooks.signature.verifyHeader(body, stripe, secret, 300),
  ];
  const comparisons = {
    "in a Buffer, beside stripe": pair(bytes),
    "of text, beside stripe": pair(text),
    "of text, beside @octokit/webhooks-methods": [
      () => verifyGitHubSignature(text, github, secret),
      () => octokit.verify(secret, text, github),
    ],
  };
  for (const [name, sides] of Object.entries(comparisons)) {
    // Short rounds in turns, and the best of each, so that both meet the same machine.
    const best = [Infinity, Infinity];
    for (let round = 0; round < 60; round++) {
      for (const side of [0, 1])
        best[side] = Math.min(best[side], await time(sides[side], 2000 / kilobytes));
    }
    const [ours, peer] = best;
    console.log(
      JSON.stringify({
        name: `Node: verify ${kilobytes} KB ${name}`,
        ours,
        peer,
        unit: "µs",
        target,
      }),
    );
  }
}
