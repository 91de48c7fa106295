// Verifying a signature, beside the provider's own library. Neither side parses the body.

import * as octokit from "@octokit/webhooks-methods";
import { buildRequest, verifyGitHubSignature, verifyStripeSignature } from "@webhooks-cc/sdk";
import Stripe from "stripe";

import { compare, fixtures } from "./measure.js";

const secret = "whsec_00112233445566778899aabbccddeeff";

const inputs = (await fixtures()).flatMap(({ size, captures: [{ body }], isSmall }) => [
  { size, isSmall, kind: "ASCII", text: body.replaceAll(/[^ -~]/g, "e") },
  { size, isSmall, kind: "accented", text: body },
]);

for (const { size, isSmall, kind, text } of inputs) {
  const bytes = Buffer.from(text);
  const sign = async (provider, header) =>
    (await buildRequest("https://shop.example/", { provider, secret, body: text })).headers[header];
  const stripe = await sign("stripe", "stripe-signature");
  const github = await sign("github", "x-hub-signature-256");
  const pair = (body) => [
    () => verifyStripeSignature(body, stripe, secret),
    () => Stripe.webhooks.signature.verifyHeader(body, stripe, secret, 300),
  ];
  const row = (form, beside) => ({
    name: `verify ${size} ${form}`,
    beside,
    target: isSmall ? 2 : 1 / 1.05,
  });
  const headline = isSmall ? "Node: verify a 1 KB webhook" : undefined;
  if (kind === "accented")
    await compare({ ...row("in a Buffer", "stripe"), headline }, ...pair(bytes));
  await compare(row(`of ${kind} text`, "stripe"), ...pair(text));
  await compare(
    row(`of ${kind} text`, "@octokit/webhooks-methods"),
    () => verifyGitHubSignature(text, github, secret),
    () => octokit.verify(secret, text, github),
  );
}
