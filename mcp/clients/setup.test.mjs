import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { parse as parseToml } from "smol-toml";

import { WHK, captureOne, serve, start, temporaryHome } from "./fixtures.mjs";

const SETTINGS = process.platform === "darwin" ? "Library/Application Support" : ".config";
const FILES = {
  "claude-code": ".claude.json",
  "claude-desktop": `${SETTINGS}/Claude/claude_desktop_config.json`,
  cursor: ".cursor/mcp.json",
  vscode: ".vscode/mcp.json",
  codex: ".codex/config.toml",
  windsurf: ".codeium/windsurf/mcp_config.json",
  devin: ".config/devin/mcp_config.json",
};
const COMMAND = JSON.stringify(fs.realpathSync(WHK));

/** A tool's configuration in a home folder of its own, holding `text` if there is any. */
function configuration(t, tool, text) {
  const home = temporaryHome(t);
  const path = join(home, FILES[tool]);
  if (text !== undefined) {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, text);
  }
  const read = () => fs.readFileSync(path, "utf8");
  return {
    home,
    path,
    read,
    entry() {
      const all = tool === "codex" ? parseToml(read()) : JSON.parse(read());
      const section = { vscode: "servers", codex: "mcp_servers" }[tool] ?? "mcpServers";
      return structuredClone(all[section]["webhooks-cc"]);
    },
    setup: (flags = [], env = {}) =>
      spawnSync(WHK, ["mcp", "setup", tool, ...flags], {
        cwd: home,
        env: { HOME: home, ...env },
        encoding: "utf8",
      }),
  };
}

test("the server starts from each written entry", async (t) => {
  const server = await serve(t);
  for (const tool of Object.keys(FILES)) {
    const file = configuration(t, tool);
    assert.equal(file.setup(["--api-url", server.base_url]).status, 0);
    const { command, args, env, type } = file.entry();
    assert.equal(type, ["vscode", "claude-code"].includes(tool) ? "stdio" : undefined);
    assert.deepEqual(env, { WHK_BASE_URL: server.base_url });
    const agent = await start(t, { command, args, env: { ...env, HOME: server.env.HOME } });
    await agent.ok("delete_endpoint", { slug: await captureOne(agent) });
  }
});

test("JSON stays as it was written", (t) => {
  const lines = (...added) =>
    ["\ufeff// mine", "{", '\t"z": 1e3, /* kept */', '\t"servers": {', '\t\t"é": {}, // too']
      .concat(added, "\t},", "}", "")
      .join("\r\n");
  const file = configuration(t, "vscode", lines());
  file.setup();
  const members = ['"type": "stdio"', `"command": ${COMMAND}`, '"args": ["mcp"]'];
  const entry = members.map((member) => `\t\t\t${member},`);
  assert.equal(file.read(), lines('\t\t"webhooks-cc": {', ...entry, "\t\t},"));
  assert.equal(JSON.parse(file.setup(["--json"]).stdout).changed, false);
});

test("TOML stays as it was written", (t) => {
  const top =
    "\ufeff# mine\r\nmodel   = 'x' # kept\r\n\r\n[mcp_servers.other]\r\nargs = [ 1, ]\r\n";
  const entry = `\r\n[mcp_servers.webhooks-cc]\r\ncommand = ${COMMAND}\r\nargs = ["mcp"]\r\n`;
  const rest = "\r\n# last\r\n[z]\r\n";
  const file = configuration(t, "codex", top + rest);
  file.setup();
  assert.equal(file.read(), top + entry + rest);
  assert.equal(JSON.parse(file.setup(["--json"]).stdout).changed, false);
});

test("an old entry keeps its other settings, but no key follows to another server", (t) => {
  const env = { WHK_API_KEY: "whcc_old", OTHER: "1" };
  const json = { mcpServers: { "webhooks-cc": { command: "npx", url: "x", timeout: 5, env } } };
  const toml = `mcp_servers = { webhooks-cc = { url = "x", timeout = 5, env = { WHK_API_KEY = "whcc_old", OTHER = "1" } } }`;
  const inline = `mcp_servers = { other = { command = "x" } }`;
  for (const [tool, text] of Object.entries({ windsurf: JSON.stringify(json), codex: toml })) {
    const file = configuration(t, tool, text);
    file.setup();
    assert.deepEqual(file.entry(), {
      command: JSON.parse(COMMAND),
      args: ["mcp"],
      timeout: 5,
      env,
    });
    file.setup(["--api-url", "https://other.example"]);
    assert.deepEqual(file.entry().env, { OTHER: "1", WHK_BASE_URL: "https://other.example" });
  }
  const file = configuration(t, "codex", inline);
  file.setup(["--api-key", "whcc_new"]);
  assert.deepEqual(file.entry().env, { WHK_API_KEY: "whcc_new" });
});

test("a file that cannot be read is left alone, with the reason", (t) => {
  for (const [tool, text, reason] of [
    ["cursor", '{\n"key": "whcc_secret" "b": 1}', /line 2/],
    ["cursor", "[]", /not a JSON object/],
    ["cursor", '{"mcpServers": []}', /"mcpServers" is not an object/],
    ["cursor", '{"mcpServers": {}, "mcpServers": {}}', /twice/],
    ["cursor", Buffer.from("\ufeff{}", "utf16le"), /UTF-8/],
    ["codex", 'a = 1\nkey = "whcc_secret', /line 2/],
    ["codex", "mcp_servers = 1", /not a table/],
  ]) {
    const file = configuration(t, tool, text);
    const { status, stderr } = file.setup();
    assert.equal(status, 1);
    assert.match(stderr, reason);
    assert.doesNotMatch(stderr, /whcc_secret/);
    assert.deepEqual(fs.readFileSync(file.path), Buffer.from(text));
    assert.equal(fs.readdirSync(dirname(file.path)).length, 1);
  }
});

test("a key goes only where it is safe, and links and permissions stay", (t) => {
  const project = configuration(t, "cursor", "");
  assert.equal(project.setup(["--api-key", "sk_wrong"]).status, 1);
  project.setup([], { WHK_API_KEY: "whcc_a" });
  assert.equal(project.entry().env, undefined);

  const own = configuration(t, "claude-code");
  const real = join(own.home, "dotfile");
  fs.writeFileSync(real, "{}");
  fs.chmodSync(real, 0o644);
  fs.symlinkSync(real, own.path);
  own.setup();
  assert.equal(fs.statSync(real).mode & 0o777, 0o644);
  assert.doesNotMatch(own.setup([], { WHK_API_KEY: "whcc_a" }).stdout, /whcc_a/);
  assert.deepEqual(own.entry().env, { WHK_API_KEY: "whcc_a" });
  assert.equal(fs.statSync(real).mode & 0o777, 0o600);
  assert.ok(fs.lstatSync(own.path).isSymbolicLink());
  own.setup(["--local"]);
  assert.deepEqual(own.entry().env, {});
});

test("the commands in the manual run", (t) => {
  const manual = fs.readFileSync(new URL("../../docs/mcp.md", import.meta.url), "utf8");
  const script = [...manual.matchAll(/```sh\n(.*?)```/gs)].map((block) => block[1]).join("");
  const file = configuration(t, "cursor");
  const env = { HOME: file.home, PATH: dirname(WHK) };
  assert.equal(spawnSync("/bin/sh", ["-ec", script], { cwd: file.home, env }).status, 0);
  assert.deepEqual(file.entry().args, ["mcp", "--local"]);
});
