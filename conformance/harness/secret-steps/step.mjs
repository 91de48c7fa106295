// Node's part in the search for secrets: it prints every object and error that it meets.

import { inspect } from "node:util";

import * as sdk from "@webhooks-cc/sdk";
import { LocalServer } from "@webhooks-cc/sdk/local";

const { WHK_BASE_URL: baseUrl, PARROT_URL: parrotUrl, SLUG: slug } = process.env;
const secret = "PLANTED/0123456789";
const { WebhooksCC } = sdk;

async function show(step) {
  const value = await Promise.resolve()
    .then(step)
    .catch((error) => (error.name === "TypeError" ? Promise.reject(error) : error));
  console.log(inspect(value, { depth: null, getters: true }));
  if (value instanceof Error) console.log(JSON.stringify(value));
  return value;
}

for (const url of [baseUrl, parrotUrl]) {
  const client = await show(() => new WebhooksCC({ baseUrl: url, proxy: "http://me:PLANTED@127.0.0.1" }));
  const headers = [{ name: "Authorization", value: secret }];
  await show(() => client.endpoints.update(slug, { signingProvider: "stripe", signingSecret: secret }));
  await show(() => client.destinations.create(slug, { url: parrotUrl, enabled: false, headers }));
  await show(() => client.sendTo(parrotUrl, { headers: { Authorization: `${secret}\nx` } }));
  await show(() => sdk.exchangeAgentAssertion({ assertion: "e30.e30.PLANTED0123456789", baseUrl: url }));
}

const registration = await show(() => WebhooksCC.agent.registerAnonymous());
await show(() => sdk.exchangeAgentAssertion({ assertion: registration.identityAssertion }));
const signer = await show(() => new sdk.SigningAgent(baseUrl));
await show(() => signer.token());
await show(() => WebhooksCC.sandbox());
await show(() => new sdk.AgentCredentialStore().resolve(baseUrl));
await show(() => WebhooksCC.connect({ email: "ada@example.com" }));
await show(() => new WebhooksCC({ proxy: "http://me:PLANTED@[" }));
await show(() => new sdk.Verifier({ provider: "stripe", secret }));

const server = await show(() => LocalServer.start({ claimInterval: 0 }));
const own = { baseUrl: server.baseUrl };
const asked = await show(() => sdk.registerServiceAuth({ email: "ada@example.com", ...own }));
await server.approve(asked.claim.userCode);
await show(() => WebhooksCC.agent.pollClaim({ claimToken: asked.claimToken, ...own }));
await server.close();
