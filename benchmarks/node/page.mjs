// A page of 1,000 one-kilobyte captures, beside plain `fetch` with `JSON.parse` on one server.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

import { WebhooksCC } from "@webhooks-cc/sdk";

const CAPTURES = 1000;
const WARM_UP = 20;
const ROUNDS = 200;

const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

async function compare({ base_url: baseUrl, api_key: apiKey }) {
  const client = new WebhooksCC({ apiKey, baseUrl });
  const { slug, url } = await client.endpoints.create();
  for (let index = 0; index < CAPTURES; index++) {
    const body = JSON.stringify({ index, note: "x".repeat(1000) });
    await (await fetch(url, { method: "POST", body })).arrayBuffer();
  }

  const page = `${baseUrl}/api/endpoints/${slug}/requests?limit=${CAPTURES}`;
  const headers = { authorization: `Bearer ${apiKey}` };
  const readers = {
    ours: () => client.requests.list(slug, { limit: CAPTURES }),
    peer: async () => JSON.parse(await (await fetch(page, { headers })).text()),
  };
  const times = { ours: [], peer: [] };
  for (let round = -WARM_UP; round < ROUNDS; round++) {
    // In random order, so that neither side always pays for the other's garbage.
    for (const side of Math.random() < 0.5 ? ["ours", "peer"] : ["peer", "ours"]) {
      const start = performance.now();
      const captures = await readers[side]();
      if (round >= 0) times[side].push(performance.now() - start);
      assert.equal(captures.length, CAPTURES);
    }
  }
  return { ours: median(times.ours), peer: median(times.peer) };
}

const command = ["serve", "--port", "0", "--json"];
const server = spawn(process.env.WHK_BIN, command, { stdio: ["ignore", "pipe", "inherit"] });
try {
  const [line] = await once(createInterface(server.stdout), "line");
  const name = "Node: a page of 1,000 captures, beside fetch and JSON.parse";
  const measured = await compare(JSON.parse(line));
  console.log(JSON.stringify({ name, ...measured, unit: "ms", target: 1 / 1.25 }));
} finally {
  server.kill();
}
