import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import * as sdk from "@webhooks-cc/sdk";

const load = (name) =>
  JSON.parse(readFileSync(new URL(`../../conformance/vectors/${name}.json`, import.meta.url)));
const differences = load("provider-differences");

const camel = (name) => name.replaceAll(/_(.)/g, (_, letter) => letter.toUpperCase());
const camelKeys = (object) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [camel(key), value]));

function optionsOf(input, names) {
  return Object.fromEntries(
    Object.entries(camelKeys(input)).filter(([name]) => names.includes(name)),
  );
}

const AGE = ["now", "toleranceSeconds", "ignoreAge"];

function bodyOf(fields) {
  if ("body_base64" in fields) return Buffer.from(fields.body_base64, "base64");
  return fields.body ?? fields.body_json ?? fields.body_form;
}

const failure = (error) =>
  error instanceof sdk.WebhookVerificationError ? { code: error.code } : { error: error.code };

test("the signing vectors", async () => {
  for (const { name, input, expected, differs } of load("signing").vectors) {
    const { url, body_json: _json, body_base64: _bytes, ...options } = input;
    const built = await sdk
      .buildRequest(url, { ...camelKeys(options), body: bodyOf(input) })
      .catch(failure);
    if (expected.error) {
      assert.deepEqual(built, expected, name);
      continue;
    }
    const headers = { ...expected.headers, ...(differs && differences.signing[name]) };
    for (const header of expected.generated_headers ?? [])
      headers[header] = built.headers[header] ?? "";
    const wanted = Object.entries(headers).filter(([, value]) => value !== null);
    assert.deepEqual(
      [built.method, built.url, built.headers],
      [expected.method, url, Object.fromEntries(wanted)],
      name,
    );
    if (expected.sample_body) assert.ok(built.body.length > 20, name);
    else assert.deepEqual(built.body, bodyOf(expected), name);
  }
});

test("the verify vectors", async () => {
  const { vectors, certificates } = load("verify");
  for (const { name, input, expected, differs } of vectors) {
    let asked = null;
    const fetchCertificate = async (url) => {
      asked = url;
      return certificates[input.certificate] ?? assert.fail("offline");
    };
    const request = { body: bodyOf(input), headers: input.headers };
    const options = optionsOf(input, ["provider", "secret", "publicKey", "url", "method", ...AGE]);
    const run = (ignoreAge) =>
      sdk.verifySignature(request, { ...options, ignoreAge, fetchCertificate }).catch(failure);
    if (differs === "replay-window") assert.deepEqual(await run(), { valid: false }, name);
    const { certificate_url: url = null, ...verdict } = differences.verify[name] ?? expected;
    assert.deepEqual([await run(input.provider !== "hubspot"), asked], [verdict, url], name);
  }
});

test("the forwarding vectors", async () => {
  for (const { name, input, expected } of load("forwarding").vectors) {
    const verifying = sdk[camel(input.function)](
      bodyOf(input),
      input.headers,
      input.secret,
      optionsOf(input, AGE),
    );
    const isInfo = input.function === "verify_relayed_request" && expected.result;
    const wanted = isInfo ? { result: camelKeys(expected.result) } : expected;
    assert.deepEqual(await verifying.then((result) => ({ result }), failure), wanted, name);
  }
});
