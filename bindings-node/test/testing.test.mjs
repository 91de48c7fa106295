import assert from "node:assert/strict";
import { test } from "node:test";

import { NetworkError, TimeoutError, matchMethod } from "@webhooks-cc/sdk";
import {
  captureDuring,
  withEndpoint,
  withEphemeralEndpoint,
  withLocalEndpoint,
} from "@webhooks-cc/sdk/testing";

import { failure, serve } from "./fixtures.mjs";

test("withEndpoint returns the callback's value and always deletes", async (t) => {
  const client = (await serve(t)).client();
  assert.equal(await withEndpoint(client, ({ name }) => name, { name: "orders" }), "orders");
  assert.equal(await withEphemeralEndpoint(client, ({ isEphemeral }) => isEphemeral), true);
  await withEndpoint(client, ({ slug }) => client.endpoints.delete(slug));
  await assert.rejects(
    withEndpoint(client, () => assert.fail("mine")),
    /mine/,
  );
  assert.deepEqual(await client.endpoints.list(), []);
});

test("a failed deletion is reported, unless it would hide the test's failure", async (t) => {
  const server = await serve(t);
  const breakDeletion = ({ slug }) =>
    server.injectFault({ path: `/api/endpoints/${slug}`, status: 500 });
  await assert.rejects(withEndpoint(server.client(), breakDeletion), { statusCode: 500 });
  const failing = (endpoint) => assert.fail(breakDeletion(endpoint) ?? "mine");
  await assert.rejects(withEndpoint(server.client(), failing), /mine/);
});

test("captureDuring returns what the action causes, and always deletes", async (t) => {
  const client = (await serve(t)).client();
  async function action({ url }) {
    for (const method of ["PUT", "POST", "PUT"]) await fetch(url, { method, body: method });
    return globalThis;
  }
  const captures = await captureDuring(client, action, { count: 2, match: matchMethod("PUT") });
  assert.deepEqual(
    captures.map(({ body }) => body),
    ["PUT", "PUT"],
  );

  const mine = new Error("mine");
  assert.equal(await failure(captureDuring(client, () => Promise.reject(mine))), mine);
  await assert.rejects(
    captureDuring(client, () => {}, { timeout: 20 }),
    TimeoutError,
  );
  assert.deepEqual(await client.endpoints.list(), []);
});

test("withLocalEndpoint uses the embedded server whatever the variables say", async (t) => {
  process.env.WHK_API_KEY = "whcc_someone_else";
  t.after(() => delete process.env.WHK_API_KEY);
  const client = await withLocalEndpoint(async ({ endpoint, client }) => {
    await fetch(endpoint.url, { method: "POST", body: "hi" });
    assert.equal((await client.requests.waitFor(endpoint.slug)).body, "hi");
    return client;
  });
  await assert.rejects(client.usage(), NetworkError);
});
