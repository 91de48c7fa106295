import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { inspect } from "node:util";

import * as octokit from "@octokit/webhooks-methods";
import * as sdk from "@webhooks-cc/sdk";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";

const url = "https://shop.example/hooks";
const secret = "00112233445566778899aabbccddeeff";
const body = '{"t":"😊é"}';
const keys = JSON.parse(
  readFileSync(new URL("../../conformance/vectors/test-keys.json", import.meta.url)),
);

const build = (provider, options) =>
  sdk.buildRequest(url, { provider, secret, privateKey: keys[provider]?.privateKey, ...options });

test("GitHub's library and ours accept each other", async () => {
  const built = await build("github");
  assert.ok(await octokit.verify(secret, built.body, built.headers["x-hub-signature-256"]));
  assert.ok(await sdk.verifyGitHubSignature(body, await octokit.sign(secret, body), secret));
});

test("Stripe's library and ours accept each other", async () => {
  const built = await build("stripe");
  const event = Stripe.webhooks.constructEvent(
    built.body,
    built.headers["stripe-signature"],
    secret,
  );
  assert.equal(event.type, "payment_intent.succeeded");
  const header = Stripe.webhooks.generateTestHeaderString({ payload: body, secret });
  assert.ok(await sdk.verifyStripeSignature(body, header, secret));
});

test("the Standard Webhooks library and ours accept each other", async () => {
  const built = await build("standard-webhooks", { body });
  assert.deepEqual(new Webhook(secret).verify(built.body, built.headers), JSON.parse(body));
  const now = new Date();
  const headers = {
    "webhook-id": "msg_1",
    "webhook-timestamp": String(Math.floor(now / 1000)),
    "webhook-signature": new Webhook(secret).sign("msg_1", now, body),
  };
  assert.ok(await sdk.verifyStandardWebhookSignature(body, headers, secret));
});

test("each provider has its own functions", async () => {
  const find = (pattern) =>
    sdk[Object.keys(sdk).find((name) => new RegExp(pattern, "i").test(name))];
  for (const provider of sdk.VERIFY_PROVIDERS) {
    const name = provider.replace("-webhooks", "").replace("-", "");
    const { body, headers } = await build(provider);
    assert.ok(find(`^is${name}Webhook$`)({ body, headers }), provider);

    const signature = headers[sdk.TEMPLATE_METADATA[provider].signatureHeader];
    const verify = find(`^verify${name}(Webhook)?Signature$`);
    const leading = {
      twilio: [url, body, signature],
      square: [url, body, signature],
      hubspot: ["POST", url, body, signature, headers["x-hubspot-request-timestamp"]],
      mailgun: [body],
      adyen: [body],
    }[provider] ?? [body, /^\D*\(\s*body,\s*headers/.test(verify) ? headers : signature];
    const options =
      provider === "paypal" ? { fetchCertificate: () => keys.paypal.certificate } : undefined;
    assert.equal(
      await verify(...leading, keys[provider]?.publicKey ?? secret, options),
      true,
      provider,
    );
    assert.equal(await verify(...leading, "ff".repeat(32), options), false, provider);
  }
});

test("every kind of headers and body verifies", async () => {
  const built = await build("slack", { body });
  const entries = Object.entries(built.headers);
  const shouted = Object.fromEntries(entries.map(([name, value]) => [name.toUpperCase(), [value]]));
  const padded = new TextEncoder().encode(`..${body}`);
  for (const headers of [new Headers(entries), new Map(entries), entries, shouted]) {
    for (const raw of [
      body,
      padded.subarray(2),
      padded.buffer.slice(2),
      new DataView(padded.buffer, 2),
    ]) {
      assert.ok(await sdk.verifySlackSignature(raw, headers, secret));
    }
  }
  for (const headers of [
    undefined,
    {},
    { "x-slack-signature": 7 },
    { "x-slack-signature": "\0\ud800" },
  ]) {
    assert.equal(await sdk.verifySlackSignature(body, headers, secret), false);
  }
});

test("text verifies at any size, after longer and shorter text", async () => {
  for (const length of [0, 5_000, 400_000, 3]) {
    const body = "€".repeat(length);
    const { headers } = await build("github", { body, secret: "sécret\0" });
    assert.ok(await sdk.verifyGitHubSignature(body, headers["x-hub-signature-256"], "sécret\0"));
    assert.ok(
      !(await sdk.verifyGitHubSignature(`${body}.`, headers["x-hub-signature-256"], "sécret\0")),
    );
  }
});

test("a parsed body asks for the raw bytes, except Twilio's form", async () => {
  const { headers } = await build("stripe", { body });
  await assert.rejects(
    sdk.verifyStripeSignature(JSON.parse(body), headers["stripe-signature"], secret),
    /raw bytes/,
  );
  const signature = (await build("twilio", { body: "a=1&a=2" })).headers["x-twilio-signature"];
  for (const form of [new URLSearchParams("a=2&a=1"), { a: ["1", "2"] }]) {
    assert.ok(await sdk.verifyTwilioSignature(url, form, signature, secret));
  }
});

test("a check says why, and a capture is judged as of its arrival", async () => {
  const built = await build("stripe", { timestamp: 1_700_000_000 });
  const options = { provider: "stripe", secret };
  const check = await sdk.checkSignature(built, { ...options, now: new Date(1_700_000_420_000) });
  assert.deepEqual([check.valid, check.reason, check.ageSeconds], [false, "too_old", 420]);
  const captured = { ...built, receivedAt: 1_700_000_001_000 };
  assert.deepEqual(await sdk.verifySignature(captured, options), { valid: true });
  await assert.rejects(
    sdk.verifySignature(built, { ...options, toleranceSeconds: NaN }),
    /tolerance/,
  );
});

test("a verifier takes several secrets and shows none", async () => {
  const built = await build("square");
  const verifier = new sdk.Verifier({ provider: "square", secret: ["old", secret], url });
  assert.deepEqual(await verifier.verify(built), { valid: true });
  assert.equal((await verifier.check(built, { url: `${url}/` })).reason, "mismatch");
  assert.ok(!inspect(verifier, { showHidden: true }).includes(secret));
  assert.throws(
    () => new sdk.Verifier({ provider: "square", secret: [secret, undefined] }),
    /secret/,
  );
});

test("a Node server verifies what sendTo sends it", async (t) => {
  const server = createServer(async (request, response) => {
    const signed = { body: await buffer(request), headers: request.headers };
    const check = await sdk.checkSignature(signed, { provider: "stripe", secret });
    response
      .writeHead(202)
      .end(JSON.stringify({ ...check, amount: JSON.parse(signed.body).data.object.amount }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const target = `http://127.0.0.1:${server.address().port}/hooks`;
  const client = new sdk.WebhooksCC({ apiKey: "unused", baseUrl: target, credentialsFile: false });

  const response = await client.sendTo(target, {
    provider: "stripe",
    secret,
    overrides: { "data.object.amount": 7 },
  });
  const answer = await response.json();
  assert.deepEqual(
    [response.status, response.url, answer.valid, answer.amount],
    [202, target, true, 7],
  );
  assert.equal((await client.buildRequest(url, { body: { a: 1 } })).body, '{"a":1}');
  assert.deepEqual(client.templates.listProviders(), sdk.TEMPLATE_PROVIDERS);
  assert.equal(client.templates.get("github").defaultTemplate, "push");
});
