import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import * as sdk from "@webhooks-cc/sdk";

import { compile, root, serve, workspace } from "./fixtures.mjs";
import { EXPORTS, MEMBERS, TYPES } from "./official-names.mjs";

async function missingExports() {
  const missing = [];
  for (const [subpath, names] of Object.entries(EXPORTS)) {
    const module = await import(`@webhooks-cc/sdk${subpath}`);
    const places = subpath === "/testing" ? [module] : [module, sdk];
    missing.push(...names.filter((name) => places.some((place) => place[name] === undefined)));
  }
  return missing;
}

async function missingMembers(server) {
  const objects = {
    ...sdk,
    client: server.client(),
    sandbox: await server.sandbox(),
    pending: await server.connect({ email: "ada@example.com" }),
    flow: sdk.WebhookFlowBuilder?.prototype,
    store: new sdk.AgentCredentialStore(),
  };
  const paths = Object.entries(MEMBERS).flatMap(([owner, names]) =>
    names.map((name) => `${owner}.${name}`),
  );
  return paths.filter(
    (path) => path.split(".").reduce((value, key) => value?.[key], objects) === undefined,
  );
}

async function missingTypes() {
  const cwd = workspace("surface");
  writeFileSync(join(cwd, "types.mts"), `export type { ${TYPES.join()} } from "@webhooks-cc/sdk";`);
  const messages = await compile(["--noEmit", "types.mts"], { cwd }).catch(
    ({ message }) => message,
  );
  const lines = messages?.trim().split("\n") ?? [];
  return lines.map((line) => line.match(/no exported member (?:named )?'(\w+)'/)?.[1] ?? line);
}

/** The names in the first column of the table of missing names. */
function documented() {
  const page = readFileSync(join(root, "docs/migrating.md"), "utf8");
  const [, table] = page.match(/^\| Missing in TypeScript .*\n((?:\|.*\n)+)/m);
  const cells = table.split("\n").map((row) => row.split("|")[1] ?? "");
  return cells.flatMap((cell) => [...cell.matchAll(/`(.+?)`/g)].map(([, name]) => name));
}

test("docs/migrating.md lists exactly the official names that are missing", async (t) => {
  const missing = [
    await missingExports(),
    await missingMembers(await serve(t)),
    await missingTypes(),
  ];
  assert.deepEqual(missing.flat().sort(), documented().sort());
});
