// The package behaves as a JavaScript one would: exits, workers, the event loop, memory and TLS.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { Worker } from "node:worker_threads";

import { NetworkError, WebhooksCC, solveChallenge } from "@webhooks-cc/sdk";

import { account, execute, failure, folder, listen, root, script, serve } from "./fixtures.mjs";

const IMPORTS = `
  import { WebhooksCC, parseDuration } from "@webhooks-cc/sdk";
  import { LocalServer } from "@webhooks-cc/sdk/local";`;

test("a script exits by itself with its server, client, watch and subscription open", async () => {
  const printed = await script(`${IMPORTS}
    const client = (await LocalServer.start()).client();
    const { slug, url } = await client.endpoints.create();
    const watch = await client.requests.watch(slug);
    const subscription = client.requests.subscribe(slug, { since: 0 });
    await fetch(url, { method: "POST", body: "hi" });
    console.log((await watch.waitFor()).body, (await subscription.next()).value.body);`);
  assert.equal(printed, "hi hi");
});

test("a pending call keeps a script alive, and process.exit does not wait for one", async () => {
  const printed = await script(`${IMPORTS}
    const client = (await LocalServer.start()).client();
    const { slug } = await client.endpoints.create();
    client.requests.waitFor(slug, { timeout: "1h" });
    client.requests.waitFor(slug, { timeout: 100 }).catch((error) => {
      console.log(error.name);
      process.exit();
    });`);
  assert.equal(printed, "TimeoutError");
});

test("the garbage collector stops neither a server nor a call", async () => {
  const source = `${IMPORTS}
    const { slug, url, waiting } = await (async () => {
      const client = (await LocalServer.start()).client();
      const endpoint = await client.endpoints.create();
      return { ...endpoint, waiting: client.requests.waitFor(endpoint.slug) };
    })();
    for (let round = 0; round < 3; round++) await new Promise(setImmediate).then(gc);
    await fetch(url, { method: "POST", body: "still here" });
    console.log((await waiting).body);`;
  assert.equal(await script(source, { flags: ["--expose-gc"] }), "still here");
});

test("20 workers are terminated in mid-call, and their streams close", async (t) => {
  const { server, client, slug } = await account(t);
  const source = `
    const { parentPort, workerData: { root, slug, ...options } } = require("node:worker_threads");
    const { WebhooksCC } = require(root);
    const client = new WebhooksCC({ ...options, hooks: { onRequest() {} } });
    client.requests.waitFor(slug, { timeout: "1h" });
    (async () => { for (;;) await client.usage(); })();
    client.usage().then(() => parentPort.postMessage("busy"));`;
  const workerData = { root, slug, apiKey: server.apiKey, baseUrl: server.baseUrl };

  const exits = Array.from({ length: 20 }, async () => {
    const worker = new Worker(source, { eval: true, workerData });
    await once(worker, "message");
    return worker.terminate();
  });
  assert.deepEqual(await Promise.all(exits), Array(20).fill(1));
  while (server.openStreams() > 0) await pause(10, null, { signal: AbortSignal.timeout(9000) });
  assert.equal((await client.usage()).used, 0);
});

test("the library survives the end of the only worker that loaded it", async () => {
  const printed = await script(`
    import { once } from "node:events";
    import { Worker } from "node:worker_threads";
    const source = \`
      require("@webhooks-cc/sdk/local").LocalServer.start().then(async (server) => {
        const { endpoints, requests } = server.client();
        requests.waitFor((await endpoints.create()).slug);
        require("node:worker_threads").parentPort.postMessage("busy");
      });\`;
    for (let round = 0; round < 2; round++) {
      const worker = new Worker(source, { eval: true, execArgv: [] });
      await once(worker, "message");
      await worker.terminate();
    }
    console.log("done");`);
  assert.equal(printed, "done");
});

test("timers run during a proof of work, and an abort stops the work", async () => {
  const challenge = { challenge: "x", algorithm: "sha256-zero-bits", difficulty: 26, count: 1 };
  const stop = new AbortController();
  const solving = Array.from({ length: 32 }, (_, index) =>
    solveChallenge({ ...challenge, challenge: `c${index}` }, { signal: stop.signal }),
  );
  for (let tick = 0; tick < 5; tick++) await pause(1);
  stop.abort("enough");
  const outcomes = await Promise.allSettled(solving);
  assert.deepEqual([...new Set(outcomes.flatMap(({ reason }) => reason ?? []))], ["enough"]);

  // The 32 puzzles are many seconds of work, so only a stop makes the process idle this soon.
  const start = process.cpuUsage();
  for (let isBusy = true; isBusy;) {
    const before = process.cpuUsage();
    await pause(100);
    isBusy = process.cpuUsage(before).user > 5000;
  }
  assert.ok(process.cpuUsage(start).user < 1_000_000);
});

test("an unsupported platform gets an error that names it and the remedy", async () => {
  const printed = await script(`
    Object.defineProperty(process, "arch", { value: "vax" });
    await import("@webhooks-cc/sdk").catch((error) => console.log(error.message));`);
  assert.match(printed, new RegExp(`sdk-${process.platform}-vax.*Install the tarball.*Rust`));
});

test("a panic is an ordinary error", async () => {
  const printed = await script(`
    import assert from "node:assert/strict";
    import { call, run } from "./bindings-node/dist/bridge/call.js";
    const panic = { code: "panic", message: /asked to panic/ };
    assert.throws(() => run("diagnostics.panic", [], []), panic);
    await assert.rejects(call("diagnostics.panicLater", [], []), panic);
    console.log(await call("durations.parseDuration", [], ["1s"]));`);
  assert.equal(printed, "1000");
});

test("100,000 calls leave memory flat", async () => {
  const source = `${IMPORTS}
    import { call } from "./bindings-node/dist/bridge/call.js";
    import { Callback } from "./bindings-node/dist/bridge/values.js";
    const { signal } = new AbortController();
    const text = "x".repeat(1000);
    async function memoryAfter(calls) {
      for (let made = 0; made < calls; made += 10) {
        for (let index = 0; index < 5; index++) parseDuration("1s");
        await Promise.allSettled([
          call("diagnostics.ask", [], [new Callback((value) => value), text], signal),
          call("durations.parseDuration", [], [text], signal),
          call("durations.parseDuration", [], ["1s"]),
          call("AgentCredentialStore.new", [], [text]),
          call("AgentCredentialStore.new", [], [text], signal),
        ]);
      }
      for (let round = 0; round < 3; round++) await new Promise(setImmediate).then(gc);
      return process.memoryUsage.rss();
    }
    const before = await memoryAfter(20_000);
    console.log(await memoryAfter(100_000) - before);`;
  const flags = ["--expose-gc", "--max-semi-space-size=1"];
  const growth = Number(await script(source, { flags }));
  assert.ok(growth < 8_000_000, `grew by ${growth} bytes`);
});

test("a private CA works through the option and both variables", async (t) => {
  const cwd = folder();
  const issue = (line) =>
    execute(
      "openssl",
      `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes ${line}`.split(" "),
      { cwd },
    );
  await issue("-subj /CN=authority -keyout ca.key -out ca.pem");
  await issue(
    "-subj /CN=server -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key " +
      "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
  );
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(cwd, name)));
  const usage = JSON.stringify({ used: 7, limit: 50, remaining: 43, plan: "free" });
  const baseUrl = await listen(t, (_, out) => out.end(usage), createServer({ key, cert }), "https");
  const caFile = join(cwd, "ca.pem");

  const refusal = await failure(new WebhooksCC({ apiKey: "whcc_a", baseUrl }).usage());
  assert.ok(refusal instanceof NetworkError, refusal);
  assert.equal((await new WebhooksCC({ apiKey: "whcc_a", baseUrl, caFile }).usage()).used, 7);
  for (const variable of ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"]) {
    const env = { [variable]: caFile, WHK_BASE_URL: baseUrl, WHK_API_KEY: "whcc_a" };
    const source = `${IMPORTS} console.log((await new WebhooksCC().usage()).used);`;
    assert.equal(await script(source, { env }), "7");
  }
});

test("variables come from process.env where that is a copy, as under Jest", async (t) => {
  const server = await serve(t);
  const file = `${folder()}/agent.json`;
  const variables = { WHK_BASE_URL: server.baseUrl, WHK_AGENT_FILE: file };
  const printed = await script(`
    import { existsSync } from "node:fs";
    import { WebhooksCC } from "@webhooks-cc/sdk";
    process.env = ${JSON.stringify(variables)};
    await WebhooksCC.sandbox();
    process.env.WHK_API_KEY = ${JSON.stringify(server.apiKey)};
    console.log(existsSync(process.env.WHK_AGENT_FILE), (await new WebhooksCC().usage()).used);
  `);
  assert.equal(printed, "true 0");
});
