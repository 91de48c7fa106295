import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { describe, test } from "node:test";

import * as fixtures from "./fixtures.mjs";

const { CLIENTS, WHK, captureOne, serve, start } = fixtures;

for (const [name, kind] of Object.entries(CLIENTS)) {
  describe(name, { timeout: 120_000 }, () => {
    test("stdio: sandbox, connect, swap, restart, disconnect, swap back", async (t) => {
      const { env, person } = await serve(t);
      const agent = await start(t, { env }, kind);
      assert.equal(agent.tools.length, 11);
      const slug = await captureOne(agent);

      await person.approve(await agent.ok("connect_account", { email: "dev@example.com" }));
      const swapped = agent.nextTools();
      assert.equal((await agent.ok("wait_for_connection")).connected, true);
      assert.ok((await swapped).includes("send_to"));
      assert.equal((await agent.ok("send_webhook", { slug })).status, 200);
      const steps = { provider: "github", secret: "s", verifySignature: true };
      assert.equal((await agent.ok("test_webhook_flow", steps)).verification.valid, true);

      const restarted = await start(t, { env }, kind);
      assert.deepEqual(restarted.tools, await swapped);
      assert.equal((await restarted.ok("list_requests", { endpointSlug: slug })).items.length, 2);

      await person.disconnect();
      const swappedBack = restarted.nextTools();
      assert.equal((await restarted.call("get_usage")).isError, true);
      assert.deepEqual(await swappedBack, agent.tools);
      await captureOne(restarted);
    });

    test("HTTP: OAuth, capture, refresh, disconnect", async (t) => {
      const server = await serve(t);
      // The person's answer is handed over directly, so nothing goes to this address.
      const provider = fixtures.oauthProvider("com.example.editor:/callback");
      const agent = await fixtures.authorize(t, kind, server, provider, server.person.allow);
      assert.ok(agent.tools.includes("send_webhook") && !agent.tools.includes("send_to"));
      await captureOne(agent);

      const { access_token, refresh_token } = provider.kept.tokens;
      const body = new URLSearchParams({ token: access_token });
      await fetch(`${server.base_url}/api/oauth2/revoke`, { method: "POST", body });
      assert.equal((await agent.ok("get_usage")).used, 1);
      assert.notEqual(provider.kept.tokens.refresh_token, refresh_token);

      await server.person.disconnect();
      provider.kept.consentUrl = undefined;
      await assert.rejects(agent.call("get_usage"));
      assert.ok(provider.kept.consentUrl, "the client asks the person again");
    });
  });
}

test("--local uses no other server, key or file, and tells only the person", async (t) => {
  const { env, api_key } = await serve(t);
  const kind = CLIENTS["v2, 2026"];
  const launch = { command: WHK, args: ["mcp", "--local"], env: { ...env, WHK_API_KEY: api_key } };
  const transport = new kind.Stdio({ ...launch, stderr: "pipe" });
  const line = fixtures.firstLine(transport.stderr);
  const agent = await fixtures.connect(t, kind, transport);
  const link = /http\S+/.exec(await line)[0];
  assert.ok(!link.startsWith(`${env.WHK_BASE_URL}/`));
  const slug = await captureOne(agent);

  const invitation = await agent.ok("connect_account", { email: "dev@example.com" });
  assert.doesNotMatch(JSON.stringify(invitation), /person_/);
  await fixtures.personAt(link).approve(invitation);
  await agent.ok("wait_for_connection");
  assert.equal((await agent.ok("count_requests", { slug })).count, 1);
  assert.deepEqual(readdirSync(env.HOME), []);
});

test("WHK_API_KEY gives the account's tools, and the end of input ends the server", async (t) => {
  const { env, api_key } = await serve(t);
  const agent = await start(t, { env: { ...env, WHK_API_KEY: ` ${api_key}\n` } });
  assert.equal((await agent.ok("get_usage")).used, 0);
  const { status, stdout } = spawnSync(WHK, ["mcp"], { env, input: "", encoding: "utf8" });
  assert.deepEqual({ status, stdout }, { status: 0, stdout: "" });
});

test("a subscription is ended in good order when the input ends", async (t) => {
  const { env } = await serve(t);
  const params = {
    notifications: { toolsListChanged: true },
    _meta: {
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientCapabilities": {},
    },
  };
  const input = `${JSON.stringify({ jsonrpc: "2.0", id: 7, method: "subscriptions/listen", params })}\n`;
  const { stdout } = spawnSync(WHK, ["mcp"], { env, input, encoding: "utf8" });
  const last = JSON.parse(stdout.trim().split("\n").at(-1));
  assert.deepEqual([last.id, last.result.resultType], [7, "complete"]);
});
