// What package.test.mjs compiles against the installed declarations: the official SDK's types,
// mistakes that must not compile, and `using`.

import assert from "node:assert/strict";

import {
  type ClientOptions,
  type Endpoint,
  NetworkError,
  type PaginatedResult,
  type Request,
  type SearchResult,
  type WaitForOptions,
  WebhooksCC,
  matchAll,
  matchMethod,
} from "@webhooks-cc/sdk";
import { LocalServer } from "@webhooks-cc/sdk/local";
import { localEndpoint, temporaryEndpoint } from "@webhooks-cc/sdk/testing";

export async function typesOnly(client: WebhooksCC, endpoint: Endpoint, claimToken: string) {
  const retry = { maxAttempts: 3, backoffMs: 10 };
  const options: ClientOptions = { retry, hooks: { onError: ({ error }) => error.message } };
  const wait: WaitForOptions = {
    timeout: "5s",
    match: matchAll(matchMethod("POST"), (r) => r.size > 0),
  };
  const request: Request = await client.requests.waitFor(endpoint.slug, wait);
  const page: PaginatedResult<Request> = await client.requests.listPaginated(endpoint.slug);
  const found: SearchResult[] = await client.requests.search({ from: "1h" });
  const stream: AsyncIterable<Request> = client.requests.subscribe(endpoint.slug);
  const response: Response = await client.requests.replay(request.id, endpoint.url);
  const poll = await WebhooksCC.agent.pollClaim({ claimToken });
  const expiry: Date | null = poll.status === "claimed" ? poll.token.expiresAt : null;
  const description: string = client.describe().endpoints.create.description;
  await client.endpoints.update(endpoint.slug, { mockResponse: null });

  // @ts-expect-error: `count` is required.
  await client.requests.waitForAll(endpoint.slug, {});
  // @ts-expect-error: no such option.
  await client.endpoints.create({ title: "orders" });
  // @ts-expect-error: a custom fetch is refused.
  await WebhooksCC.sandbox({ fetch });
  return [options, page, found[0].slug.length, stream, response, expiry, description];
}

async function main() {
  const stopped: WebhooksCC[] = [];
  {
    await using server = await LocalServer.start();
    using client = server.client();
    {
      await using endpoint = await temporaryEndpoint(client);
      await using subscription = client.requests.subscribe(endpoint.slug, { since: 0 });
      await client.endpoints.send(endpoint.slug, { body: "hi" });
      assert.equal((await subscription.next()).value?.body, "hi");
    }
    assert.deepEqual(await client.endpoints.list(), []);
    await using local = await localEndpoint();
    stopped.push(client, local.client);
  }
  for (const client of stopped) await assert.rejects(client.usage(), NetworkError);
  console.log("disposed");
}

void main();
