import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { inspect } from "node:util";

import {
  NotFoundError,
  TimeoutError,
  matchAll,
  matchAny,
  matchBodyPath,
  matchMethod,
  matchPath,
  parseSSE,
} from "@webhooks-cc/sdk";

import { account, failure } from "./fixtures.mjs";

const bodies = (requests) => requests.map((request) => request.body);

async function collect(iterable, count = Infinity) {
  const items = [];
  for await (const item of iterable) if (items.push(item) === count) break;
  return items;
}

test("a wait takes built-in matchers, functions, async functions and mixtures", async (t) => {
  const { client, slug, post } = await account(t);
  await post("one");
  await post("two", { method: "PUT" });
  await post("three", { method: "PUT" });
  const isLong = async (request) => request.body.length > 3;
  for (const [match, body] of [
    [matchMethod("put"), "two"],
    [(request) => request.body.match(/^t/), "two"],
    [isLong, "three"],
    [matchAll(matchMethod("PUT"), matchAll(isLong)), "three"],
    [matchAny(matchMethod("GET"), isLong), "three"],
    [matchAny(matchMethod("GET"), matchMethod("PUT")), "two"],
  ]) {
    assert.equal((await client.requests.waitFor(slug, { match })).body, body);
  }
});

test("a matcher is an ordinary function, and stays synchronous with synchronous parts", () => {
  const requests = [
    { method: "POST", path: "/a/b" },
    { method: "GET", path: "/a/c" },
  ];
  assert.deepEqual(requests.filter(matchAll(matchPath("/a/*"), matchMethod("get"))), [requests[1]]);
  assert.deepEqual(requests.map(matchAny(matchMethod("POST"), () => false)), [true, false]);
});

test("what a predicate throws ends the wait", async (t) => {
  const { client, slug, post } = await account(t);
  await post("not JSON");
  const wait = (match) => failure(client.requests.waitFor(slug, { match }));
  assert.ok((await wait((request) => JSON.parse(request.body))) instanceof SyntaxError);
  assert.equal(await wait(() => Promise.reject(undefined)), undefined);
});

test("a timeout carries the partial results and the nearest misses", async (t) => {
  const { client, slug, post } = await account(t);
  await post('{"type":"paid","card":"4242"}');
  await post('{"type":"sent"}', { path: "/near" });
  const watch = await client.requests.watch(slug, { since: 0 });
  // A failed wait takes nothing. This one ends when both captures are in, however slow the machine.
  await failure(watch.waitFor({ match: ({ path }) => path === "/near" && assert.fail() }));

  const match = matchAll(matchBodyPath("type", "paid"), () => true);
  const error = await failure(watch.waitForAll({ count: 2, match, timeout: "1s" }));
  assert.ok(error instanceof TimeoutError);
  assert.deepEqual([error.timeoutMs, error.arrived], [1000, 2]);
  assert.deepEqual(bodies(error.partialResults), ['{"type":"paid","card":"4242"}']);
  assert.equal(error.nearestMisses[0].path, "/near");
  assert.match(error.nearestMisses[0].reason, /paid.*sent/);
  assert.doesNotMatch(inspect(error), /"card"/);
});

test("each wait on a watch gets the next match, in the sandbox too", async (t) => {
  const { server, client } = await account(t);
  for (const { endpoints, requests } of [client, await server.sandbox()]) {
    const { slug, url } = await endpoints.create();
    const watch = await requests.watch(slug, { since: new Date(0) });
    for (const body of ["a", "b", "c"]) await fetch(url, { method: "POST", body });
    assert.equal((await watch.waitFor({ match: ({ body }) => body === "b" })).body, "b");
    assert.deepEqual(bodies(await watch.waitForAll({ count: 2 })), ["a", "c"]);
  }
});

test("a subscription starts when it is called, however late it connects", async (t) => {
  let connect;
  const connected = new Promise((resolve) => (connect = resolve));
  const { server, client, slug, post } = await account(t, { getAccessToken: () => connected });
  await post("before");
  const subscription = client.requests.subscribe(slug);
  await post("first");
  await post("second");
  connect(server.apiKey);
  assert.deepEqual(bodies(await collect(subscription, 2)), ["first", "second"]);
  assert.deepEqual(await subscription.next(), { done: true, value: undefined });
});

test("a subscription misses nothing that is sent straight after the call", async (t) => {
  const { client, slug, url } = await account(t);
  for (let round = 0; round < 30; round++) {
    const subscription = client.requests.subscribe(slug, { timeout: "20s" });
    await client.sendTo(url, { body: `${round}` });
    assert.deepEqual(bodies(await collect(subscription, 1)), [`${round}`]);
  }
});

test("a subscription carries on after a cut, and answers overlapping calls in order", async (t) => {
  const { server, client, slug, post } = await account(t);
  const attempts = [];
  const onReconnect = (attempt) => attempts.push(attempt);
  const subscription = client.requests.subscribe(slug, { onReconnect, reconnectBackoffMs: 1 });
  await post("a");
  await subscription.next();
  server.cutStreams();
  const steps = Promise.all([subscription.next(), subscription.next()]);
  await post("b");
  await post("c");
  assert.deepEqual(bodies((await steps).map((step) => step.value)), ["b", "c"]);
  assert.deepEqual(attempts, [1]);
  subscription.close();
});

test("a subscription ends quietly on abort, timeout and return, and throws a refusal", async (t) => {
  const { client, slug } = await account(t);
  const { subscribe } = client.requests;
  assert.deepEqual(await collect(subscribe(slug, { signal: AbortSignal.abort() })), []);
  assert.deepEqual(await collect(subscribe(slug, { timeout: 50 })), []);

  const stop = new AbortController();
  const [aborted, returned] = [subscribe(slug, { signal: stop.signal }), subscribe(slug)];
  const ends = Promise.all([collect(aborted), collect(returned)]);
  const refused = subscribe("missing");
  await client.usage();
  stop.abort();
  await returned.return();
  assert.deepEqual(await ends, [[], []]);
  await assert.rejects(collect(refused), NotFoundError);
});

test("iterate reads every page without repeats, and an abort is not taken for the end", async (t) => {
  const { client, slug, post } = await account(t);
  for (const body of "abcde") await post(body);
  const seen = [];
  for await (const request of client.requests.iterate(slug, { limit: 2 })) {
    seen.push(request.body);
    await post("newer");
  }
  assert.deepEqual(seen, [..."edcba"]);

  const stop = new AbortController();
  const captures = client.requests.iterate(slug, { signal: stop.signal });
  await captures.next();
  stop.abort();
  await assert.rejects(captures.next(), { name: "AbortError" });
});

test("parseSSE joins frames that are split anywhere", async () => {
  const bytes = Buffer.from("event: a\r\ndata: é\r\ndata: 2\r\n\r\n: ping\n\ndata: b\n\n");
  const stream = ReadableStream.from([...bytes].map((byte) => Uint8Array.of(byte)));
  assert.deepEqual(await collect(parseSSE(stream)), [
    { event: "a", data: "é\n2" },
    { event: "comment", data: "ping" },
    { event: "message", data: "b" },
  ]);
});

test("parseSSE reads the server's stream until it is aborted", async (t) => {
  const { server, slug } = await account(t);
  const headers = { authorization: `Bearer ${server.apiKey}` };
  const { body } = await fetch(`${server.baseUrl}/api/stream/${slug}`, { headers });
  const stop = new AbortController();
  const frames = parseSSE(body, { signal: stop.signal });
  assert.equal((await frames.next()).value.event, "connected");
  const rest = collect(frames);
  stop.abort();
  assert.deepEqual(await rest, []);
});

test("a wait that is aborted as it ends takes nothing from its watch", async (t) => {
  const { client, slug, post } = await account(t);
  const watch = await client.requests.watch(slug);
  for (const body of ["first", "second"]) await post(body);
  // Both are now whole on the watch, so that a wait ends without the server.
  const seen = new AbortController();
  const match = ({ body }) => body === "second" && seen.abort();
  await assert.rejects(watch.waitFor({ match, signal: seen.signal }));

  const controller = new AbortController();
  const aborted = watch.waitFor({ signal: controller.signal });
  // Holds this thread, so that the result cannot be delivered before the abort.
  execFileSync(process.execPath, ["--eval", ""]);
  controller.abort();
  await assert.rejects(aborted, { name: "AbortError" });
  const all = await watch.waitForAll({ count: 2, timeout: "5s" });
  assert.deepEqual(
    all.map(({ body }) => body),
    ["first", "second"],
  );
});
