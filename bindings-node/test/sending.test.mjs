import assert from "node:assert/strict";
import { test } from "node:test";

import { account, listen } from "./fixtures.mjs";

test("a send returns a fetch Response, whatever the status", async (t) => {
  const { client } = await account(t);
  const url = await listen(t, (request, out) => {
    const headers = { "set-cookie": ["a=1", "b=2"], location: "/200" };
    out.writeHead(Number(request.url.slice(1)), headers).end('{"ok":true}');
  });
  const response = await client.sendTo(`${url}/404`);
  assert.ok(response instanceof Response);
  assert.deepEqual([response.ok, response.status, response.statusText], [false, 404, "Not Found"]);
  assert.deepEqual(response.headers.getSetCookie(), ["a=1", "b=2"]);
  assert.deepEqual(await response.json(), { ok: true });
  for (const status of [204, 302, 304, 999]) {
    assert.equal((await client.sendTo(`${url}/${status}`)).status, status);
  }
});

test("text and bytes are sent, captured and replayed exactly", async (t) => {
  const { client, slug, url } = await account(t);
  const watch = await client.requests.watch(slug);
  const echo = await listen(t, (request, out) => request.pipe(out));
  for (const body of ['{ "u": "a\\/b",  "n": 1.0 }\n', Uint8Array.of(9, 255, 254, 0).subarray(1)]) {
    await client.sendTo(url, { body });
    const replayed = await client.requests.replay((await watch.waitFor()).id, echo);
    assert.deepEqual(Buffer.from(await replayed.arrayBuffer()), Buffer.from(body));
  }
});

test("other bodies go as JSON.stringify writes them, and Headers objects work", async (t) => {
  const { client, slug } = await account(t);
  const body = { b: new Date(0), 1: NaN, skipped: undefined, signal: 1e21 };
  await client.endpoints.send(slug, { body, headers: new Headers({ "X-Event": "paid" }) });
  const request = await client.requests.waitFor(slug);
  assert.deepEqual([request.body, request.headers["x-event"]], [JSON.stringify(body), "paid"]);
  await assert.rejects(client.endpoints.send(slug, { body: new FormData() }), /FormData/);
});
