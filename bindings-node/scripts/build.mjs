// Builds bindings-node/dist: the compiled TypeScript, and the native library beside it.
// WHK_NODE_LIBRARY names a library that is already built; without it, Cargo builds a release.

import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

function buildLibrary() {
  const command = "build --release --locked --package webhooks-cc-node";
  try {
    const output = execFileSync(
      "cargo",
      [...command.split(" "), "--message-format=json-render-diagnostics"],
      { cwd: fromRoot(""), encoding: "utf8", maxBuffer: Infinity, stdio: ["ignore", "pipe", 2] },
    );
    const messages = output
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    return messages.findLast((message) => message.target?.name === "webhooks_cc_node").filenames[0];
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
    throw new Error("Building @webhooks-cc/sdk from source needs Rust: see https://rustup.rs");
  }
}

// npm 10 runs this script for `npm pack --ignore-scripts` all the same.
if (process.env.npm_config_ignore_scripts === "true") process.exit();

const library = process.env.WHK_NODE_LIBRARY || buildLibrary();
rmSync(fromRoot("bindings-node/dist"), { recursive: true, force: true });
const tsc = fromRoot("node_modules/typescript/bin/tsc");
execFileSync(process.execPath, [tsc, "--project", fromRoot("bindings-node")], { stdio: [0, 2, 2] });
copyFileSync(library, fromRoot(`bindings-node/dist/${process.platform}-${process.arch}.node`));
