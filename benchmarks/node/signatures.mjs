// Verifying a signature, beside the provider's own library. Neither side parses the body.

import * as octokit from "@octokit/webhooks-methods";
import { buildRequest, verifyGitHubSignature, verifyStripeSignature } from "@webhooks-cc/sdk";
import Stripe from "stripe";

import { compare } from "./compare.js";

const secret = "whsec_00112233445566778899aabbccddeeff";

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
    await compare(`verify ${kilobytes} KB ${name}`, { calls: 2000 / kilobytes, target }, sides);
  }
}
