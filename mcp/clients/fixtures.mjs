// A real `whk serve`, a home folder of the test's own, and the official TypeScript clients.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

import * as v2 from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as Http1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

export const WHK = process.env.WHK_BIN;
assert.ok(WHK, "WHK_BIN must name a build of whk; run `cargo xtask test mcp`");

const ME = { name: "test", version: "0" };
const second = (mode) => ({
  create: (options) => new v2.Client(ME, { ...options, versionNegotiation: { mode } }),
  Stdio: Stdio2,
  Http: v2.StreamableHTTPClientTransport,
});

export const CLIENTS = {
  "v1, 2025": { create: (options) => new Client1(ME, options), Stdio: Stdio1, Http: Http1 },
  "v2, 2025": { ...second("legacy"), version: "2025-11-25" },
  "v2, 2026": { ...second({ pin: "2026-07-28" }), version: "2026-07-28" },
};

export function temporaryHome(t) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "whk-mcp-")));
  t.after(() => rmSync(home, { recursive: true, force: true }));
  return home;
}

export async function firstLine(stream) {
  return (await once(createInterface(stream), "line"))[0];
}

export async function serve(t) {
  const child = spawn(WHK, ["serve", "--port", "0", "--json"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  t.after(() => child.kill());
  const server = JSON.parse(await firstLine(child.stdout));
  const home = temporaryHome(t);
  const env = { HOME: home, WHK_BASE_URL: server.base_url, WHK_AGENT_FILE: join(home, "a.json") };
  return { ...server, env, stop: () => child.kill(), person: personAt(server.person_url) };
}

/** Does what the pages do, for the tests that are not about the pages. */
export function personAt(link) {
  const call = async (method, path, body) => {
    const headers = { authorization: `Bearer ${link.split("=")[1]}` };
    const response = await fetch(new URL(path, link), {
      method,
      headers,
      ...(body && { body: JSON.stringify(body) }),
    });
    assert.ok(response.ok, `${path}: ${response.status}`);
    return response.status === 204 ? undefined : response.json();
  };
  return {
    approve: ({ verificationUri, userCode }) =>
      call("POST", "/api/agent/identity/claim/complete", {
        claim_attempt_token: new URL(verificationUri).searchParams.get("attempt"),
        user_code: userCode,
      }),
    async allow(url) {
      const decision = { ...Object.fromEntries(url.searchParams), decision: "approve" };
      return new URL((await call("POST", "/api/oauth2/authorize", decision)).redirect);
    },
    async disconnect() {
      const [agent] = await call("GET", "/api/agent/registrations");
      await call("DELETE", `/api/agent/registrations/${agent.id}`);
    },
  };
}

/** Connects a client, and lists the tools so that it checks results against their schemas. */
export async function connect(t, kind, transport) {
  let announce = () => {};
  const onChanged = (_, tools) => announce(tools?.map((tool) => tool.name));
  const client = kind.create({ listChanged: { tools: { debounceMs: 0, onChanged } } });
  t.after(() => client.close());
  await client.connect(transport);
  if (kind.version) assert.equal(client.getNegotiatedProtocolVersion(), kind.version);
  const call = (name, input = {}) => client.callTool({ name, arguments: input });
  return {
    call,
    tools: (await client.listTools()).tools.map((tool) => tool.name),
    nextTools: () => new Promise((resolve) => (announce = resolve)),
    async ok(name, input) {
      const result = await call(name, input);
      assert.ok(!result.isError, result.content[0].text);
      return result.structuredContent;
    },
  };
}

export function start(t, launch, kind = CLIENTS["v2, 2026"]) {
  return connect(t, kind, new kind.Stdio({ command: WHK, args: ["mcp"], ...launch }));
}

/** Creates an endpoint, sends it a webhook, and reads that through the agent. */
export async function captureOne(agent) {
  const { slug, url } = await agent.ok("create_endpoint");
  await fetch(url, { method: "POST", body: "héllo" });
  assert.equal((await agent.ok("wait_for_request", { endpointSlug: slug })).body, "héllo");
  return slug;
}

/** An OAuth client that keeps everything in memory. */
export function oauthProvider(redirectUrl, name = "Test editor") {
  const kept = {};
  return {
    kept,
    redirectUrl,
    clientMetadata: { client_name: name, redirect_uris: [redirectUrl] },
    state: () => "some-state",
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
    redirectToAuthorization: (url) => void (kept.consentUrl = url),
    invalidateCredentials: (scope) => void delete kept[scope],
  };
}

/** Runs a client's OAuth flow. `allow` plays the person, and gives the URL they are sent to. */
export async function authorize(t, kind, server, authProvider, allow) {
  const transport = () => new kind.Http(new URL("/mcp", server.base_url), { authProvider });
  const first = transport();
  await assert.rejects(kind.create().connect(first));
  const { searchParams } = await allow(authProvider.kept.consentUrl);
  assert.equal(searchParams.get("state"), "some-state");
  await first.finishAuth(searchParams.get("code"), searchParams.get("iss"));
  return connect(t, kind, transport());
}
