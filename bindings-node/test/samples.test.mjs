// Compiles and runs examples/typescript, and every TypeScript and JavaScript block of the manual.
//
// Each is a whole program. It gets a server of its own through the usual variables, and any claim
// code that it prints is approved.

import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { before, describe, test } from "node:test";

import { compile, execute, folder, root, serve, workspace } from "./fixtures.mjs";

const BLOCK = /^```(ts|typescript|js|javascript)\r?\n(.*?)^```/gms;

const read = (path) => readFileSync(join(root, path), "utf8");
const filesIn = (path, end) =>
  readdirSync(join(root, path)).flatMap((name) => (name.endsWith(end) ? `${path}/${name}` : []));

function* blocksOf(page) {
  const text = read(page);
  for (const { 1: language, 2: source, index } of text.matchAll(BLOCK)) {
    const line = text.slice(0, index).split("\n").length;
    const system = source.includes("require(") ? "c" : "m";
    const file = `${basename(page, ".md")}-${line}.${system}${language[0]}s`;
    yield { name: `${page}:${line}`, file, source };
  }
}

const pages = [...filesIn(".", ".md"), ...filesIn("docs", ".md")];
const samples = [
  ...filesIn("examples/typescript", ".mts").map((name) => {
    return { name, file: basename(name), source: read(name) };
  }),
  ...pages.flatMap((page) => [...blocksOf(page)]),
];

describe("samples", { concurrency: 2 }, () => {
  const cwd = workspace("samples");

  before(async () => {
    for (const { file, source } of samples) writeFileSync(join(cwd, file), source);
    await compile(
      samples.map(({ file }) => file).filter((file) => file.endsWith("ts")),
      { cwd },
    );
  });

  for (const { name, file, source } of samples) {
    test(name, async (t) => {
      const server = await serve(t);
      const env = {
        WHK_API_KEY: server.apiKey,
        WHK_BASE_URL: server.baseUrl,
        WHK_AGENT_FILE: join(folder(), "agent.json"),
      };
      const program = join(cwd, file.replace(/ts$/, "js"));
      const running = execute(process.execPath, [program], { env, cwd: folder() });
      if (source.includes("userCode")) {
        running.child.stdout.on("data", (text) => {
          // A sample with a server of its own approves its own codes.
          for (const [code] of text.matchAll(/\b\d{6}\b/g)) server.approve(code).catch(() => {});
        });
      }
      await running;
    });
  }
});
