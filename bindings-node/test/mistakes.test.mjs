// Mistakes in arguments that would otherwise let a test pass wrongly.

import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { test } from "node:test";

import * as sdk from "@webhooks-cc/sdk";

import { account } from "./fixtures.mjs";

const signed = { provider: "stripe", secret: "whsec_test" };

test("an unknown option is refused", async (t) => {
  const { client, slug, url } = await account(t);
  const put = sdk.matchMethod("PUT");
  const calls = {
    tolerance: () => sdk.checkSignature({ headers: {} }, { ...signed, tolerance: 5 }),
    matcher: () => client.requests.waitFor(slug, { matcher: put }),
    subjekt: () => client.emails.waitFor(slug, { subjekt: "Hi" }),
    provider: () => client.requests.replay("id", url, signed),
    signingSecrt: () => client.endpoints.update(slug, { signingSecrt: "s" }),
    header: () => client.endpoints.create({ mockResponse: { header: {} } }),
    baseURL: async () => new sdk.WebhooksCC({ baseURL: url }),
  };
  for (const [name, call] of Object.entries(calls)) {
    await assert.rejects(call, { code: "unknown_option", message: new RegExp(`"${name}".*are `) });
  }
  await assert.rejects(client.requests.waitFor(slug, put), /\{ match \}/);
  await assert.rejects(client.requests.replay("id", url, { sign: "whsec" }), /provider, secret/);
  await assert.rejects(client.requests.replay({}, url), /Invalid requestId: expected text/);

  const endpoint = await client.endpoints.get(slug);
  const renamed = await client.endpoints.update(slug, { id: endpoint.id, url, name: "renamed" });
  assert.equal(renamed.name, "renamed");
});

test("a moment in the wrong unit is refused", async (t) => {
  const { client, slug, post } = await account(t);
  await post('{"items":[{"id":1}]}');
  const seconds = Date.now() / 1000;
  await assert.rejects(client.requests.waitFor(slug, { since: seconds }), /epoch seconds/);
  await assert.rejects(client.requests.clear(slug, { before: seconds }), /epoch seconds/);
  await client.requests.waitFor(slug, { since: "5m", match: sdk.matchBodyPath("items[0].id", 1) });

  const built = await sdk.buildRequest("http://localhost/", { ...signed, timestamp: new Date() });
  assert.equal((await sdk.checkSignature(built, signed)).valid, true);
  await assert.rejects(sdk.checkSignature(built, { ...signed, now: seconds }), /epoch seconds/);
});

test("a promise in place of a capture is a TypeError", async () => {
  const pending = Promise.resolve({ headers: {} });
  const check = (request) => sdk.checkSignature(request, signed);
  for (const use of [sdk.extractCode, sdk.parseJsonBody, sdk.matchMethod("PUT"), check]) {
    await assert.rejects(async () => use(pending), { name: "TypeError", message: /await/ });
  }
});

test("a check says what is wrong with its body or its keys", async () => {
  const built = await sdk.buildRequest("http://localhost/", signed);
  const check = await sdk.checkSignature({ headers: built.headers }, signed);
  assert.match(check.message, /no body was passed/);
  await assert.rejects(sdk.checkSignature(new Request(built.url, built), signed), /arrayBuffer/);
  await assert.rejects(sdk.checkSignature(built, { ...signed, secret: ["a", "b"] }), /Verifier/);
});

test("a date or a signal in place of the options is refused", async (t) => {
  const { client, slug, post } = await account(t);
  await post("kept");
  await assert.rejects(client.requests.clear(slug, new Date(0)), /object of options/);
  const controller = new AbortController();
  await assert.rejects(client.requests.waitFor(slug, controller.signal), /object of options/);
  await assert.rejects(client.requests.waitFor(slug, { signal: controller }), /controller's/);
  assert.equal((await client.requests.list(slug)).length, 1);
});

test("a matcher that was left uncalled passes nothing", async (t) => {
  const { client, slug, post } = await account(t);
  await post("unsigned");
  const uncalled = sdk.matchVerified;
  for (const match of [uncalled, sdk.matchAll(uncalled), sdk.matchAny(async () => uncalled)]) {
    await assert.rejects(client.requests.waitFor(slug, { match }), /returned a function/);
  }
});

test("a value that would be read as empty is refused", async () => {
  for (const body of [new Map([["a", 1]]), Readable.from(["a"])]) {
    await assert.rejects(sdk.buildRequest("http://localhost/", { body }), /text or bytes/);
  }
  for (const mail of ["code 123456", [{ text: "code 123456" }]]) {
    assert.throws(() => sdk.extractCode(mail), /one mail/);
  }
});
