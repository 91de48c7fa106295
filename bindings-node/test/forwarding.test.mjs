import assert from "node:assert/strict";
import { test } from "node:test";

import {
  REQUEST_RECEIVED,
  validateDestinationInput,
  verifyForwardedRequest,
} from "@webhooks-cc/sdk";

import { account } from "./fixtures.mjs";

test("destinations are created, changed, tried and removed", async (t) => {
  const { client, slug } = await account(t);
  const { destinations } = client;
  const { url } = await client.endpoints.create();
  const { id } = await destinations.create(slug, { url, name: "shop" });
  const destination = { format: "template", bodyTemplate: ["{{path}}"] };
  const draft = { destinationId: id, destination };
  assert.equal((await destinations.preview(slug, draft)).delivery.body, '["/test"]');

  const changed = await destinations.update(slug, id, { bodyTemplate: null, retrySeconds: 0 });
  assert.deepEqual([changed.name, changed.bodyTemplate, changed.retrySeconds], ["shop", null, 0]);
  assert.equal((await destinations.test(slug, id)).delivered, true);
  await destinations.delete(slug, id);
  assert.deepEqual(await destinations.list(slug), []);
  assert.throws(() => validateDestinationInput({ delaySeconds: 3601 }), /delaySeconds/);
});

test("what is forwarded verifies, and is in the log", async (t) => {
  const { client, slug, post } = await account(t);
  const { forwarding } = client;
  const target = await client.endpoints.create();
  const settings = { url: target.url, enabled: true, format: "json" };
  assert.equal((await forwarding.configure(slug, settings)).forwardFormat, "json");
  await post("hello");

  const { body, headers } = await client.requests.waitFor(target.slug);
  const event = await verifyForwardedRequest(body, headers, await forwarding.secret(slug));
  assert.deepEqual([event.type, event.data.body], [REQUEST_RECEIVED, "hello"]);
  const { id } = await forwarding.redeliver(event.data.id);
  assert.equal((await forwarding.deliveries(slug, { limit: 1 }))[0].id, id);
  assert.equal((await forwarding.requestDeliveries(event.data.id)).length, 2);
  assert.deepEqual(await forwarding.redeliverFailed(slug), { queued: 0 });
});
