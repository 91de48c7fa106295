import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { getEventListeners } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";

import * as sdk from "@webhooks-cc/sdk";

import { account, failure, folder, listen, serve } from "./fixtures.mjs";

const { WebhooksCC } = sdk;

test("namespace methods are bound, and results are plain objects", async (t) => {
  const { client } = await account(t);
  const { create, get, update, delete: remove } = client.endpoints;
  const mockResponse = { status: 202, body: "queued", headers: {} };
  const endpoint = await create({ name: "orders", mockResponse });
  assert.deepEqual(await get(endpoint.slug), structuredClone(endpoint));

  const kept = await update(endpoint.slug, { name: "paid", mockResponse: undefined });
  assert.deepEqual([kept.name, kept.mockResponse], ["paid", mockResponse]);
  assert.equal((await update(endpoint.slug, { mockResponse: null })).mockResponse, undefined);
  assert.equal(await remove(endpoint.slug), undefined);
});

test("errors are real subclasses whose stack shows the caller", async (t) => {
  const { server, client } = await account(t);
  async function lookUp() {
    await client.endpoints.get("missing");
  }
  const missing = await failure(lookUp());
  assert.ok(missing instanceof sdk.NotFoundError && missing instanceof sdk.ApiError);
  assert.equal(missing.statusCode, 404);
  assert.match(missing.stack, /^NotFoundError: .*not found.*lookUp/is);

  const limits = {
    "x-ratelimit-limit": "9",
    "x-ratelimit-remaining": "0",
    "x-ratelimit-reset": "5",
  };
  server.injectFault({
    path: "/api/usage",
    status: 429,
    headers: { "retry-after": "3", ...limits },
  });
  await assert.rejects(client.usage(), {
    name: "RateLimitError",
    retryAfter: 3,
    limit: 9,
    remaining: 0,
    reset: 5,
  });

  await server.close();
  const unreachable = await failure(client.usage());
  assert.ok(unreachable instanceof sdk.NetworkError && unreachable instanceof TypeError);
});

test("bad arguments are refused by name, and promises reject instead of throwing", async (t) => {
  const { server, client, slug } = await account(t);
  assert.throws(() => new WebhooksCC({ apiKey: "whcc_a", fetch }), /fetch.*proxy.*caFile/);
  assert.throws(() => new WebhooksCC("whcc_a"), /object of options/);
  assert.throws(() => new WebhooksCC(), /WHK_API_KEY/);
  assert.throws(() => new sdk.SandboxClient(), /not made with `new`/);
  await assert.rejects(server.sandbox({ fetch }), /custom fetch/);
  await assert.rejects(client.endpoints.get("../usage"), /slug/i);
  await assert.rejects(client.requests.list(slug, { limit: "ten" }), /Invalid limit/);
  await assert.rejects(client.requests.waitFor(slug, { timeout: NaN }), /Invalid timeout.*NaN/);
  await assert.rejects(client.requests.waitFor(slug, { match: "POST" }), /must be a function/);
  await assert.rejects(client.requests.waitForAll(slug), /Invalid count/);
  await assert.rejects(
    (await server.sandbox()).requests.waitForAll(slug, { count: 26 }),
    RangeError,
  );
});

test("a page that is not JSON is an error that does not quote it", async (t) => {
  const baseUrl = await listen(t, (_, out) => out.end("[secret"));
  const error = await failure(new WebhooksCC({ apiKey: "whcc_a", baseUrl }).requests.list("a"));
  assert.equal(error.code, "invalid_response");
  assert.doesNotMatch(inspect(error), /secret/);
});

test("a signal rejects with its reason, and keeps no listener", async (t) => {
  const { server, client, slug } = await account(t);
  const stop = new AbortController();
  await client.usage({ signal: stop.signal });
  const waiting = failure(client.requests.waitFor(slug, { signal: stop.signal }));
  const reason = new Error("enough");
  stop.abort(reason);
  assert.equal(await waiting, reason);
  assert.deepEqual(getEventListeners(stop.signal, "abort"), []);

  assert.equal(await failure(client.endpoints.create({ signal: stop.signal })), reason);
  assert.equal(await failure(server.sandbox({ solve: { signal: stop.signal } })), reason);
  assert.equal((await client.endpoints.list()).length, 1);
});

test("getAccessToken refreshes after a 401, in its caller's async context", async (t) => {
  const server = await serve(t);
  const context = new AsyncLocalStorage();
  const asked = [];
  const client = server.client({
    async getAccessToken({ forceRefresh }) {
      asked.push([forceRefresh, context.getStore()]);
      return forceRefresh ? server.apiKey : "whcc_stale";
    },
  });
  await context.run("trace", () => client.usage());
  assert.deepEqual(asked, [
    [false, "trace"],
    [true, "trace"],
  ]);

  const cause = new Error("the vault is sealed");
  const error = await failure(
    server.client({ getAccessToken: () => Promise.reject(cause) }).usage(),
  );
  assert.ok(error instanceof sdk.UnauthorizedError);
  assert.equal(error.cause, cause);
});

test("hooks see each attempt, and their failures are ignored", async (t) => {
  const seen = [];
  const hooks = {
    onRequest({ method }) {
      seen.push(method);
      throw new Error("ignored");
    },
    onResponse: async ({ status }) => Promise.reject(seen.push(status)),
    onError: ({ error }) => seen.push(error instanceof sdk.WebhooksCCError && error.statusCode),
  };
  const { server, client } = await account(t, { hooks, retry: { maxAttempts: 2, backoffMs: 1 } });
  server.injectFault({ path: "/api/usage", status: 503 });
  await client.usage();
  assert.deepEqual(seen, ["GET", 503, "GET", 200]);
  assert.equal((await failure(client.endpoints.get("missing"))).cause, undefined);
});

test("a connection is saved, and onRevoked runs once when it ends", async (t) => {
  const server = await serve(t);
  const options = { baseUrl: server.baseUrl, credentialsFile: join(folder(), "agent.json") };
  assert.equal(WebhooksCC.fromSavedConnection(options), null);
  const first = await WebhooksCC.connect({ email: "ada@example.com", ...options });
  const pending = await first.restart();
  assert.ok(pending.expiresAt instanceof Date);
  await server.approve(pending.userCode);
  await pending.wait();
  const store = new sdk.AgentCredentialStore(options.credentialsFile);
  assert.equal(store.load(server.baseUrl, "claimed").email, "ada@example.com");

  let revocations = 0;
  const client = WebhooksCC.fromSavedConnection({ ...options, onRevoked: () => revocations++ });
  server.disconnect(pending.registrationId);
  await assert.rejects(client.usage(), sdk.UnauthorizedError);
  await assert.rejects(client.usage(), sdk.UnauthorizedError);
  assert.equal(revocations, 1);
  assert.equal(await WebhooksCC.connected(options), null);
});

test("the protocol steps take one object", async (t) => {
  const server = await serve(t);
  const { agent } = WebhooksCC;
  const { baseUrl } = server;
  assert.equal((await sdk.discoverAgentAuth({ baseUrl })).issuer, baseUrl);
  const challenge = await agent.challenge({ baseUrl });
  assert.equal((await agent.solveChallenge(challenge)).length, challenge.count);
  await assert.rejects(sdk.solveChallenge({ ...challenge, algorithm: "md5" }), sdk.PowError);

  const { claimToken } = await agent.registerAnonymous({ baseUrl, clientName: "steps" });
  const attempt = await agent.startClaim({ baseUrl, claimToken, email: "ada@example.com" });
  assert.equal((await agent.pollClaim({ baseUrl, claimToken })).status, "pending");
  await server.approve(attempt.userCode);
  const { status, token, identityAssertion } = await agent.pollClaim({ baseUrl, claimToken });
  assert.equal(status, "claimed");
  assert.ok(token.expiresAt > new Date());
  await agent.revoke({ baseUrl, token: token.accessToken });
  assert.match(
    (await agent.exchange({ baseUrl, assertion: identityAssertion })).accessToken,
    /^whcc_/,
  );

  const refusal = await failure(agent.exchange({ baseUrl, assertion: "forged" }));
  assert.ok(refusal instanceof sdk.AgentAuthError);
  assert.deepEqual([refusal.code, refusal.status], ["invalid_grant", 400]);
});

test("printing an object shows its properties and no secret", async (t) => {
  const server = await serve(t);
  const sandbox = await server.sandbox();
  const { identityAssertion, claimToken } = sandbox.registration;
  const objects = [server, sandbox, server.client()];
  const printed = inspect(objects, { showHidden: true, getters: true }) + JSON.stringify(objects);
  assert.ok(printed.includes(sandbox.registrationId) && printed.includes(server.baseUrl));
  for (const secret of [identityAssertion, claimToken, server.apiKey, server.personUrl]) {
    assert.ok(!printed.includes(secret));
  }
});

test("describe lists operations by namespace", async (t) => {
  const { version, endpoints } = (await serve(t)).client().describe();
  assert.match(version, /^\d+\.\d+\.\d+/);
  assert.match(endpoints.create.description, /capture URL/);
  assert.ok("name" in endpoints.create.params);
});
