import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { WHK, captureOne, serve, start } from "./fixtures.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const read = (...path) => JSON.parse(fs.readFileSync(join(...path), "utf8"));

test("the launcher starts the server, and sets up an entry that does too", async (t) => {
  const { env } = await serve(t);
  const scope = join(env.HOME, "node_modules/@webhooks-cc");
  fs.cpSync(join(ROOT, "mcp/launcher"), join(scope, "mcp"), { recursive: true });
  fs.symlinkSync(ROOT, join(scope, "sdk"));
  const launcher = join(scope, "mcp", Object.values(read(scope, "mcp/package.json").bin)[0]);
  await captureOne(await start(t, { command: process.execPath, args: [launcher], env }));

  execFileSync(process.execPath, [launcher, "setup", "cursor"], { cwd: env.HOME, env });
  const { command, args } = read(env.HOME, ".cursor/mcp.json").mcpServers["webhooks-cc"];
  assert.equal(
    (await (await start(t, { command, args, env })).ok("list_endpoints")).items.length,
    1,
  );
});

test("the launcher says so when the SDK beside it is another package of that name", async (t) => {
  const { env } = await serve(t);
  const scope = join(env.HOME, "node_modules/@webhooks-cc");
  fs.cpSync(join(ROOT, "mcp/launcher"), join(scope, "mcp"), { recursive: true });
  fs.mkdirSync(join(scope, "sdk"));
  fs.writeFileSync(join(scope, "sdk/package.json"), '{ "version": "1.0.0" }');
  const launch = () =>
    execFileSync(process.execPath, [join(scope, "mcp/launch.js")], { env, stdio: "pipe" });
  assert.throws(launch, /1\.0\.0 has no whk command.*Install the two tarballs together/);
});

test("the plugin's entry starts the server, and its skill is the one that is served", async (t) => {
  const { env, base_url } = await serve(t);
  const plugin = join(ROOT, read(ROOT, ".claude-plugin/marketplace.json").plugins[0].source);
  const entry = read(plugin, ".mcp.json").mcpServers["webhooks-cc"];
  assert.equal(
    (await start(t, { ...entry, env: { ...env, PATH: dirname(WHK) } })).tools.length,
    11,
  );

  const served = await fetch(`${base_url}/.well-known/agent-skills/webhook-testing/SKILL.md`);
  const skill = fs.readFileSync(join(plugin, "skills/webhook-testing/SKILL.md"), "utf8");
  assert.equal(await served.text(), skill);
});

test("the manifests agree on names and on the version", () => {
  const launcher = read(ROOT, "mcp/launcher/package.json");
  const listing = read(ROOT, "mcp/server.json");
  assert.equal(listing.name, launcher.mcpName);
  assert.equal(listing.packages[0].identifier, launcher.name);
  const versions = new Set([
    launcher.version,
    launcher.dependencies["@webhooks-cc/sdk"],
    listing.version,
    listing.packages[0].version,
    read(ROOT, "mcp/plugin/.claude-plugin/plugin.json").version,
  ]);
  const built = execFileSync(WHK, ["--version"], { encoding: "utf8" }).trim().split(" ")[1];
  assert.deepEqual([...versions], [built]);
});
