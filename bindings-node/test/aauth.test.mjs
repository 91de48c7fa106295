// AAuth and identity assertions, and both ways with the independent @hellocoop/httpsig and jose.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";

import * as httpsig from "@hellocoop/httpsig";
import { AgentVerifier, SigningAgent, WebhooksCC } from "@webhooks-cc/sdk";
import * as jose from "jose";

import { failure, folder, listen, serve } from "./fixtures.mjs";

const post = { method: "POST", headers: { "content-type": "application/json" }, body: '{"n":"é"}' };

/** A server that tells the agents of `provider` their names. */
async function resource(t, provider) {
  const url = await listen(t, async (request, response) => {
    const parts = { headers: request.headers, body: await buffer(request) };
    const { agent, refusal } = await verifier.verify(request.method, request.url, parts);
    if (refusal) response.writeHead(refusal.status, refusal.headers).end(refusal.body);
    else response.end(agent.agent);
  });
  const verifier = new AgentVerifier({ trustedIssuers: [provider.baseUrl], authorities: [url] });
  return url;
}

async function newKey(alg = "Ed25519") {
  const { privateKey, publicKey } = await jose.generateKeyPair(alg, { extractable: true });
  const jwk = async (key) => ({ ...(await jose.exportJWK(key)), alg });
  return { privateKey, signingKey: await jwk(privateKey), jwk: await jwk(publicKey) };
}

test("a resource lets in signed requests and refuses the rest", async (t) => {
  const server = await serve(t);
  const url = `${await resource(t, server)}/items?q=1`;
  const agent = new SigningAgent(server.baseUrl, { keyFile: join(folder(), "key.json") });
  const { agent: name } = await agent.enroll();
  assert.equal(await (await agent.request("PUT", url, { body: Buffer.of(0, 255) })).text(), name);

  const signature = await agent.sign("POST", url, post);
  const headers = { ...post.headers, ...signature, "set-cookie": "a=1" };
  assert.equal(await (await fetch(url, { ...post, headers })).text(), name);
  const changed = await fetch(url, { ...post, headers, body: "{}" });
  assert.equal(changed.headers.get("signature-error"), "error=invalid_signature");
  assert.equal((await (await fetch(url)).json()).error, "invalid_request");

  const aborted = await failure(agent.sign("GET", url, { signal: AbortSignal.abort() }));
  assert.equal(aborted.name, "AbortError");
  assert.match((await failure(agent.sign("GET", "/no/host"))).message, /URL/);
});

test("httpsig and jose verify what we sign", async (t) => {
  const server = await serve(t);
  const agent = new SigningAgent(server.baseUrl, { temporaryKey: true });
  const signature = await agent.sign("POST", "https://api.example/items", post);
  const request = { ...post, authority: "api.example", path: "/items" };
  const result = await httpsig.verify({ ...request, headers: { ...post.headers, ...signature } });
  assert.deepEqual([result.verified, result.thumbprint], [true, agent.keyThumbprint]);

  const metadata = await (await fetch(`${server.baseUrl}/.well-known/aauth-agent.json`)).json();
  const keys = jose.createRemoteJWKSet(new URL(metadata.jwks_uri));
  const checks = { issuer: server.baseUrl, typ: "aa-agent+jwt", algorithms: ["Ed25519"] };
  const { payload } = await jose.jwtVerify(result.jwt.raw, keys, checks);
  assert.equal(payload.sub, (await agent.enroll()).agent);
});

test("httpsig enrolls, changes its request key, and we verify what it signs", async (t) => {
  const server = await serve(t);
  const [url, durable, daily] = [await resource(t, server), await newKey(), await newKey()];
  const ask = async (path, { signingKey }, signatureKey) => {
    const options = { ...post, body: "{}", signingKey, signatureKey };
    return (await httpsig.fetch(server.baseUrl + path, options)).json();
  };
  const { agent } = await ask("/enroll", durable, { type: "hwk" });
  const naming = await new jose.SignJWT({ cnf: { jwk: daily.jwk }, jti: randomUUID() })
    .setProtectedHeader({ alg: "Ed25519", typ: "jkt-s256+jwt", jwk: durable.jwk })
    .setIssuer(`urn:jkt:sha-256:${await jose.calculateJwkThumbprint(durable.jwk)}`)
    .setIssuedAt()
    .setExpirationTime("2m")
    .sign(durable.privateKey);
  const named = { type: "jkt_jwt", jwt: naming };

  for (const [key, scheme] of [
    [durable, { type: "hwk" }],
    [daily, named],
  ]) {
    const { agent_token: jwt } = await ask("/agent-token", key, scheme);
    const signing = { signingKey: key.signingKey, signatureKey: { type: "jwt", jwt } };
    for (const request of [{}, post]) {
      const answer = await httpsig.fetch(`${url}/items`, { ...request, ...signing });
      assert.equal(await answer.text(), agent);
    }
  }
  assert.equal((await ask("/agent-token", daily, named)).error, "invalid_jwt");
});

for (const alg of ["ES256", "ES384", "RS256", "PS256", "Ed25519"]) {
  test(`an ID-JAG that jose signs with ${alg} connects once`, async (t) => {
    const [server, { privateKey, jwk }] = [await serve(t), await newKey(alg)];
    const keys = JSON.stringify({ keys: [{ ...jwk, kid: "1" }] });
    const issuer = await listen(t, (_, response) => response.end(keys));
    server.trustProvider({ issuer });
    const claims = {
      sub: "user-1",
      jti: randomUUID(),
      email: "new@example.com",
      email_verified: true,
      auth_time: Math.floor(Date.now() / 1000),
    };
    const assertion = await new jose.SignJWT(claims)
      .setProtectedHeader({ alg, typ: "oauth-id-jag+jwt", kid: "1" })
      .setIssuer(issuer)
      .setAudience(`${server.baseUrl}/api/`)
      .setIssuedAt()
      .setExpirationTime("5m")
      .sign(privateKey);

    const options = { baseUrl: server.baseUrl, credentialsFile: false };
    const client = await WebhooksCC.withIdentityAssertion(assertion, options);
    assert.equal((await client.usage()).used, 0);
    const replayed = await failure(WebhooksCC.withIdentityAssertion(assertion, options));
    assert.match(replayed.message, /has been used/);
  });
}
