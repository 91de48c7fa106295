import assert from "node:assert/strict";
import { test } from "node:test";

import { TimeoutError } from "@webhooks-cc/sdk";

import { listen, serve } from "./fixtures.mjs";

const twilio = { provider: "twilio", secret: "token" };

test("a flow runs its steps in their own order, and cleans up", async (t) => {
  const client = (await serve(t)).client();
  const echo = await listen(t, (request, out) => request.pipe(out));
  const result = await client
    .flow()
    .cleanup()
    .replayTo(echo)
    .verifySignature(twilio)
    .waitForCapture()
    .sendTemplate(twilio)
    .createEndpoint({ name: "calls" })
    .run();
  assert.deepEqual([result.endpoint.name, result.verification.valid], ["calls", true]);
  assert.equal(await result.replayResponse.text(), result.request.body);
  assert.deepEqual([result.cleanedUp, await client.endpoints.list()], [true, []]);
});

test("steps that are not chained keep their functions", async (t) => {
  const flow = (await serve(t)).client().flow();
  assert.equal(flow.sendTemplate(twilio), flow);
  flow.waitForCapture({ match: (request) => request.detectedProvider === "twilio" });
  for (const [path, valid] of [
    ["", true],
    ["/other", false],
  ]) {
    flow.verifySignature({ ...twilio, url: (endpoint, { id }) => id && endpoint.url + path });
    assert.equal((await flow.run()).verification.valid, valid);
  }
});

test("a flow that fails still cleans up", async (t) => {
  const client = (await serve(t)).client();
  await assert.rejects(client.flow().waitForCapture({ timeout: 20 }).cleanup().run(), TimeoutError);
  assert.deepEqual(await client.endpoints.list(), []);
});
