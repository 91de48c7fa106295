// The packed tarball, installed alone in an empty folder outside the checkout.

import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { before, test } from "node:test";

import { WebhooksCC } from "@webhooks-cc/sdk";

import { compile, execute, folder, root, script } from "./fixtures.mjs";

const cwd = folder();

before(async () => {
  await execute("npm", ["pack", "--ignore-scripts", "--pack-destination", cwd]);
  const [tarball] = readdirSync(cwd);
  assert.match(tarball, /^webhooks-cc-sdk-.*\.tgz$/);
  writeFileSync(join(cwd, "package.json"), "{}");
  await execute("npm", ["install", "--offline", "--no-audit", `./${tarball}`], { cwd });
});

test("the quickstart runs", async () => {
  copyFileSync(join(root, "examples/typescript/quickstart.mts"), join(cwd, "quickstart.mjs"));
  const { stdout } = await execute(process.execPath, ["quickstart.mjs"], { cwd });
  assert.match(stdout, /Captured POST \/orders .*order\.paid.*endpoints in the account: 1/s);
});

test("the whk command serves until it is signalled, and reports its exit status", async () => {
  const whk = join(cwd, "node_modules/.bin/whk");
  for (const signal of ["SIGINT", "SIGTERM"]) {
    const serving = execute(whk, ["serve", "--port", "0", "--json"], { cwd });
    const [line] = await once(createInterface(serving.child.stdout), "line");
    const { base_url: baseUrl, api_key: apiKey } = JSON.parse(line);
    assert.equal((await new WebhooksCC({ baseUrl, apiKey }).usage()).used, 0);
    serving.child.kill(signal);
    await serving;
  }
  await assert.rejects(execute(whk, ["--no-such-flag"], { cwd }), { code: 2 });
});

test("import and require give the same objects on every subpath", async () => {
  const source = `
    import assert from "node:assert/strict";
    import { createRequire } from "node:module";
    const require = createRequire(import.meta.url);
    const { exports, version } = require("@webhooks-cc/sdk/package.json");
    for (const subpath of Object.keys(exports).filter((key) => !key.endsWith(".json"))) {
      const name = "@webhooks-cc/sdk" + subpath.slice(1);
      const imported = await import(name);
      for (const [key, value] of Object.entries(require(name))) assert.equal(imported[key], value);
    }
    const { WebhooksCC } = await import("@webhooks-cc/sdk");
    assert.equal(new WebhooksCC({ apiKey: "whcc_a" }).describe().version, version);
    console.log("same");`;
  assert.equal(await script(source, { cwd }), "same");
});

test("a typed program compiles and runs as either kind of module", async () => {
  const files = ["program.mts", "program.cts"];
  for (const file of files) copyFileSync(new URL("program.mts", import.meta.url), join(cwd, file));
  await compile(files, { cwd });
  for (const file of ["program.mjs", "program.cjs"]) {
    assert.equal((await execute(process.execPath, [file], { cwd })).stdout, "disposed\n");
  }
});
