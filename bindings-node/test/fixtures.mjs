// What the tests share. Importing it keeps them from the user's key, server and credential file.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { LocalServer } from "@webhooks-cc/sdk/local";

export const root = fileURLToPath(new URL("../..", import.meta.url));

const scratch = mkdtempSync(join(tmpdir(), "webhooks-cc-node-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** A new, empty folder outside the checkout. */
export const folder = () => mkdtempSync(join(scratch, "test-"));

for (const name of ["WHK_API_KEY", "WHK_API_URL", "WHK_WEBHOOK_URL"]) delete process.env[name];
process.env.WHK_BASE_URL = "http://127.0.0.1:1";
process.env.WHK_AGENT_FILE = join(scratch, "agent.json");

/** An embedded server that stops with the test. */
export async function serve(t, options) {
  const server = await LocalServer.start({ powDifficulty: 8, claimInterval: 0, ...options });
  t.after(() => server.close());
  return server;
}

/** A server, its own client, one endpoint, and `post` to send that endpoint a webhook. */
export async function account(t, clientOptions) {
  const server = await serve(t);
  const { slug, url } = await server.client().endpoints.create();
  const post = async (body, { path = "", ...init } = {}) => {
    const response = await fetch(url + path, { method: "POST", body, ...init });
    await response.arrayBuffer();
  };
  return { server, client: server.client(clientOptions), slug, url, post };
}

/** Runs an HTTP server on loopback for the length of the test, and returns its port's URL. */
export async function listen(t, handler, server = createServer(), scheme = "http") {
  server.on("request", handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return `${scheme}://127.0.0.1:${server.address().port}`;
}

/** Runs a program to its end. It fails if the program does, or does not exit by itself. */
export function execute(program, args, { env, ...options } = {}) {
  const { NODE_TEST_CONTEXT: _, ...inherited } = process.env;
  const settings = { cwd: root, timeout: 120_000, env: { ...inherited, ...env }, ...options };
  return promisify(execFile)(program, args, settings);
}

/** Runs an ES module in a new process, and returns what it prints. */
export async function script(source, { flags = [], ...options } = {}) {
  const args = [...flags, "--input-type=module", "--eval", source];
  return (await execute(process.execPath, args, options)).stdout.trim();
}

/** The error with which a promise rejects. */
export function failure(promise) {
  return promise.then(
    () => Promise.reject(new Error("The call should have failed")),
    (error) => error,
  );
}

/** Runs the TypeScript compiler, strictly, and fails with its messages. */
export async function compile(args, options) {
  const tsc = join(root, "node_modules/typescript/bin/tsc");
  const settings = "--ignoreConfig --strict --target es2022 --module nodenext --types node";
  const types = ["--typeRoots", join(root, "node_modules/@types")];
  await execute(process.execPath, [tsc, ...settings.split(" "), ...types, ...args], options).catch(
    (error) => Promise.reject(new Error(error.stdout + error.stderr)),
  );
}

/** An empty folder inside the checkout, where the package's name resolves to this build. */
export function workspace(name) {
  const path = join(root, "target/node", name);
  rmSync(path, { recursive: true, force: true });
  mkdirSync(path, { recursive: true });
  return path;
}
