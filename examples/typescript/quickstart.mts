// From no key to a captured webhook, and on to a connection that survives a restart.
//
// It runs offline, on the embedded server. For the hosted service, drop `baseUrl` and
// `credentialsFile`, and let a person open the link.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { WebhooksCC, matchPath } from "@webhooks-cc/sdk";
import { LocalServer } from "@webhooks-cc/sdk/local";

const server = await LocalServer.start();
const folder = await mkdtemp(join(tmpdir(), "quickstart-"));
const options = { baseUrl: server.baseUrl, credentialsFile: join(folder, "agent.json") };

const sandbox = await WebhooksCC.sandbox({ ...options, clientName: "quickstart" });
const endpoint = await sandbox.endpoints.create();
console.log(`Capturing at ${endpoint.url}`);

const body = JSON.stringify({ event: "order.paid", amount: 4200 });
await fetch(`${endpoint.url}/orders`, { method: "POST", body });
const request = await sandbox.requests.waitFor(endpoint.slug, { match: matchPath("/orders") });
console.log(`Captured ${request.method} ${request.path} ${request.body}`);

const claim = await sandbox.claim({ email: server.personEmail });
console.log(`To connect, open ${claim.verificationUri} and type ${claim.userCode}`);
await server.approve(claim.userCode);
await sandbox.waitForClaim();

const restarted = await WebhooksCC.connected(options);
const endpoints = await restarted?.endpoints.list();
console.log(`Reconnected from the credential file; endpoints in the account: ${endpoints?.length}`);

await rm(folder, { recursive: true });
