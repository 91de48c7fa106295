// Matchers, and the tools that need no network.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import * as sdk from "@webhooks-cc/sdk";
import { extractCode, extractLink } from "@webhooks-cc/sdk/email";
import { generatePayloadSchema } from "@webhooks-cc/sdk/schema";
import { assertRequest } from "@webhooks-cc/sdk/testing";

import { account, compile, root, workspace } from "./fixtures.mjs";

const vectors = (name) =>
  JSON.parse(readFileSync(join(root, `conformance/vectors/${name}.json`))).vectors;

function build({ type, matchers, ...given }) {
  const factory = sdk[`match_${type}`.replaceAll(/_(.)/g, (_, letter) => letter.toUpperCase())];
  if (matchers) return factory(...matchers.map(build));
  if (type !== "email") return factory(...Object.values(given));
  for (const [key, value] of Object.entries(given)) {
    if (value?.regex) given[key] = new RegExp(value.regex, value.ignore_case ? "i" : "");
  }
  return factory(given);
}

test("the matcher vectors", () => {
  for (const { name, input, expected } of vectors("matchers")) {
    assert.equal(build(input.matcher)(input.request), expected.matches, name);
  }
});

test("the duration vectors", () => {
  for (const { name, input, expected } of vectors("durations")) {
    if (expected.error) assert.throws(() => sdk.parseDuration(input.value), /duration/, name);
    else assert.equal(sdk.parseDuration(input.value), expected.ms, name);
  }
});

test("generated TypeScript and zod compile, and fit their samples", async () => {
  const cwd = workspace("payload-schemas");
  const cases = vectors("payload-samples");
  const files = cases.flatMap(({ name, root: type, samples, refused }) => {
    const use = (sample, index) => `export const v${index}: ${type} = ${JSON.stringify(sample)};`;
    const misuse = (sample, index) => `// @ts-expect-error\n${use(sample, `_${index}`)}`;
    const uses = [...samples.map(use), ...refused.map(misuse)].join("\n");
    return ["typescript", "zod"].map((format) => {
      const file = `${type}-${format}.mts`;
      writeFileSync(join(cwd, file), generatePayloadSchema(samples, { format, name }) + uses);
      return file;
    });
  });
  await compile(["--skipLibCheck", ...files], { cwd });
  for (const { root: type, samples, refused } of cases) {
    const module = await import(pathToFileURL(join(cwd, `${type}-zod.mjs`)));
    const accepts = (sample) => module[`${type}Schema`].safeParse(sample).success;
    assert.deepEqual([samples.filter(accepts), refused.filter(accepts)], [samples, []]);
  }
});

test("bodies tell null from missing", () => {
  const request = { body: '{"a":null}', contentType: "text/plain" };
  assert.equal(sdk.extractJsonField(request, "a"), null);
  assert.equal(sdk.extractJsonField(request, "b"), undefined);
  assert.equal(sdk.parseBody(request), request.body);
  assert.deepEqual([sdk.parseFormBody(request), sdk.parseJsonBody({})], [undefined, undefined]);
});

test("captures are compared and exported", async (t) => {
  const { client, slug, url, post } = await account(t);
  await post('{"n":1}');
  await post('{"n":2}', { path: "?q=1" });
  const [first, second] = await client.requests.waitForAll(slug, { count: 2 });
  const { query, body } = sdk.diffRequests(first, second).differences;
  assert.deepEqual([query.added, body.diff], [["q"], "n: 1 -> 2"]);
  assert.equal(assertRequest(first, { bodyJson: { n: 1 } }).pass, true);
  assert.throws(() => assertRequest(first, { path: "/a" }, { throwOnFailure: true }), /path/);
  const { log } = await client.requests.export(slug, { format: "har" });
  assert.deepEqual(log.entries.map(({ request }) => request.url).sort(), [
    `${url}/`,
    `${url}/?q=1`,
  ]);
});

test("rules and placeholders are tried without a server", () => {
  const condition = { field: "body_path", path: "n", op: "gt", value: "1" };
  assert.equal(sdk.evaluateConditions({ conditions: [condition] }, { body: '{"n":2}' }), true);
  assert.throws(() => sdk.validateMockResponse({ status: 99 }), /status must be from 100/);
  assert.equal(sdk.renderTemplate("{{a|upper}}", { a: "<b>" }, { mode: "html" }), "&lt;B&gt;");
  const render = () => sdk.renderJsonTemplate(["{{a}}"], { a: "long" }, { maxBytes: 3 });
  assert.throws(render, sdk.TemplateTooLargeError);
});

test("a code and a link come from a capture or a bare message", () => {
  const email = { subject: "Code 4829", text: null, html: "<a href=https://a.test>Blog</a>" };
  for (const source of [email, { kind: "email", method: "EMAIL", email }]) {
    assert.equal(extractCode(source), "4829");
    assert.equal(extractLink(source), "https://a.test/");
    assert.equal(extractLink(source, { actionOnly: true }), null);
  }
  assert.throws(() => extractCode({ method: "POST", email: null }), /not an email/);
});
