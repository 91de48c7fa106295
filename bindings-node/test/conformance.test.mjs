// Runs conformance/scenarios, whose README describes the format.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import * as sdk from "@webhooks-cc/sdk";

import { failure, folder, root, serve } from "./fixtures.mjs";

const { WebhooksCC } = sdk;

const HELD = {
  client: WebhooksCC,
  sandbox: sdk.SandboxClient,
  pending: sdk.PendingConnection,
  watch: sdk.Watch,
};

const ERRORS = {
  unauthorized: sdk.UnauthorizedError,
  not_found: sdk.NotFoundError,
  rate_limited: sdk.RateLimitError,
  api: sdk.WebhooksCCError,
  agent_auth: sdk.AgentAuthError,
  sandbox: sdk.SandboxError,
  timeout: sdk.TimeoutError,
  network: sdk.NetworkError,
  invalid_input: Error,
  not_connected: Error,
};

/** The calls whose last argument is a member of the options in TypeScript. */
const LAST_ARGUMENT = {
  "WebhooksCC.connect": "email",
  "sandbox.claim": "email",
  "client.requests.waitForAll": "count",
  "agent.exchange": "assertion",
};

const follow = (object, path) => path.reduce((value, key) => value[key], object);

function substitute(value, saved) {
  const fill = (_, item) => (item?.[0] === "$" ? follow(saved, item.slice(1).split(".")) : item);
  return value === undefined ? value : JSON.parse(JSON.stringify(value), fill);
}

function matcher({ method, bodyContains }) {
  return method ? sdk.matchMethod(method) : (request) => request.body.includes(bodyContains);
}

async function perform(held, location, { call, args = [], options = {} }) {
  const path = call.split(".");
  if (options.match) options.match = matcher(options.match);
  if (LAST_ARGUMENT[call]) options[LAST_ARGUMENT[call]] = args.pop();
  if (["WebhooksCC", "agent"].includes(path[0])) Object.assign(options, location);
  if (call === "WebhooksCC.new") return new WebhooksCC(options);

  const owner = follow({ ...held, WebhooksCC, agent: WebhooksCC.agent }, path.slice(0, -1));
  const member = owner[path.at(-1)];
  const result = typeof member === "function" ? await member.call(owner, ...args, options) : member;
  return result instanceof Response ? { status: result.status, body: await result.text() } : result;
}

function assertHolds(actual, expected, place) {
  if (expected === null) return assert.equal(actual ?? null, null, place);
  if (typeof expected !== "object") return assert.equal(actual, expected, place);
  if (Array.isArray(expected)) assert.equal(actual.length, expected.length, place);
  for (const key in expected) assertHolds(actual[key], expected[key], `${place}.${key}`);
}

function assertFailed(error, { kind, status, code }) {
  assert.equal(error.constructor, ERRORS[kind], error);
  if (status) assert.equal(error.statusCode ?? error.status, status);
  if (code) assert.equal(error.code, code);
}

const scenarios = join(root, "conformance/scenarios");
for (const name of readdirSync(scenarios).filter((file) => file.endsWith(".json"))) {
  test(`scenario ${name}`, async (t) => {
    const server = await serve(t);
    const { baseUrl, webhookUrl } = server;
    const location = { baseUrl, webhookUrl, credentialsFile: join(folder(), "agent.json") };
    const held = { server, client: server.client() };
    const saved = {};

    for (const written of JSON.parse(readFileSync(join(scenarios, name), "utf8")).steps) {
      const step = substitute(written, saved);
      if (step.error) {
        assertFailed(await failure(perform(held, location, step)), step.error);
        continue;
      }
      let result = await perform(held, location, step);
      const role = Object.keys(HELD).find((key) => result instanceof HELD[key]);
      if (role) [held[role], result] = [result, true];
      if ("expect" in step) assertHolds(result, step.expect, step.call);
      if (step.save) saved[step.save] = result;
    }
  });
}
