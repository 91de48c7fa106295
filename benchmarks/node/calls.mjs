// The client's calls, beside the same requests made with `fetch` and read with `JSON.parse`.

import { setTimeout } from "node:timers/promises";

import { WebhooksCC } from "@webhooks-cc/sdk";

import { compare, fixtures, get, median, report } from "./measure.js";

const { BENCH_MAIL: mail, BENCH_SINK: sink, BENCH_SMALL: small, WHK_API_KEY: apiKey } = process.env;
const client = new WebhooksCC({ apiKey, baseUrl: process.env.WHK_BASE_URL });
const beside = "fetch, JSON.parse";

await compare(
  { name: "a small call", beside, target: 1 },
  () => client.endpoints.get(small),
  () => get(`endpoints/${small}`),
);
await compare(
  { name: "a search that finds 50", beside, target: 1 / 1.25 },
  () => client.requests.search({ slug: small, q: "order_9" }),
  () => get(`search/requests?slug=${small}&q=order_9`),
);
await compare(
  { name: "fetching a 20 KB mail", beside, target: 1 / 1.25 },
  () => client.emails.get(mail),
  () => get(`requests/${mail}?extracts=true`),
);
for (const { size, slug, captures, isSmall } of await fixtures()) {
  await compare(
    { name: `a page of ${isSmall ? "1,000" : 10} captures of ${size}`, beside, target: 1 / 1.25 },
    () => client.requests.list(slug, { limit: 1000 }),
    () => get(`endpoints/${slug}/requests?limit=1000`),
  );
  const [{ body }] = captures;
  await compare(
    { name: `send ${size}`, beside: "fetch", target: 1 },
    async () => (await client.sendTo(sink, { body })).text(),
    async () => (await fetch(sink, { method: "POST", body })).text(),
  );
}

const delays = [];
while (delays.length < 51) {
  const { slug, url } = await client.endpoints.create();
  const returned = client.requests.waitFor(slug).then(() => performance.now());
  // Long enough for the wait to be listening.
  await setTimeout(20);
  const sent = performance.now();
  await client.sendTo(url, {});
  delays.push(((await returned) - sent) / 1000);
}
const name = "capture to `waitFor` returning";
report({ name, beside: "its budget", target: 1 }, [median(delays), 3e-3]);
