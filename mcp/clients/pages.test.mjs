// The pages in headless Chromium. With WHK_SCREENSHOTS naming a folder, pictures are saved there.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";

import nodemailer from "nodemailer";
import { chromium } from "playwright-core";

import { CLIENTS, authorize, captureOne, oauthProvider, serve, start } from "./fixtures.mjs";

const MARKUP = `<img src=x onerror="alert(1)"><b>bold</b>`;

const browser = await chromium.launch({
  executablePath: process.env.WHK_CHROMIUM,
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

async function open(t, url) {
  const context = await browser.newContext({
    viewport: { width: 1320, height: 740 },
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const errors = [];
  context.on("weberror", (error) => errors.push(error.error()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  const page = await context.newPage();
  await page.goto(String(url));
  return page;
}

const sees = (page, text, within = "body") =>
  page.locator(within).getByText(text).first().waitFor();
const press = (page, name) => page.getByRole("button", { name }).first().click();

async function seesAsText(page, within) {
  await sees(page, MARKUP, within);
  assert.equal(await page.locator("img, b").count(), 0);
}

async function photograph(page, name) {
  for (const colorScheme of process.env.WHK_SCREENSHOTS ? ["dark", "light"] : []) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({
      path: join(process.env.WHK_SCREENSHOTS, `${name}-${colorScheme}.png`),
    });
  }
}

async function listen(t) {
  const app = createServer((_, response) => response.end("Back in the app")).listen(0, "127.0.0.1");
  t.after(() => app.close().closeAllConnections());
  await once(app, "listening");
  return `http://127.0.0.1:${app.address().port}/callback`;
}

test("a person signs in and claims an agent", async (t) => {
  const server = await serve(t);
  const agent = await start(t, { env: server.env });
  const slug = await captureOne(agent);
  const { verificationUri, userCode } = await agent.ok("connect_account", { email: "a@b.example" });
  const page = await open(t, verificationUri);
  await sees(page, "Sign in first");
  await (await page.context().newPage()).goto(server.person_url);
  await sees(page, `${slug} (1 capture)`);

  await page.getByLabel("6-digit code").fill(userCode === "000000" ? "000001" : "000000");
  await press(page, "Connect");
  await sees(page, "4 attempts left");
  await photograph(page, "claim");
  await page.getByLabel("6-digit code").fill(userCode);
  await press(page, "Connect");
  await sees(page, "1 endpoint moved");
  assert.equal((await agent.ok("wait_for_connection")).connected, true);
});

test("an agent's name is text on the claim page", async (t) => {
  const server = await serve(t);
  const body = JSON.stringify({
    type: "service_auth",
    login_hint: "a@b.example",
    client_name: MARKUP,
  });
  const answer = await fetch(`${server.base_url}/api/agent/identity`, { method: "POST", body });
  const page = await open(t, server.person_url);
  await page.goto((await answer.json()).claim.verification_uri);
  await seesAsText(page);
  await press(page, "Decline");
  await sees(page, "Declined");
});

test("a person denies, allows and disconnects an OAuth client", async (t) => {
  const server = await serve(t);
  const provider = oauthProvider(await listen(t), MARKUP);
  const page = await open(t, server.person_url);
  const decide = async (url, button) => {
    await page.goto(url.href);
    await seesAsText(page);
    await photograph(page, "consent");
    await press(page, button);
    await sees(page, "Back in the app");
    return new URL(page.url());
  };
  const agent = await authorize(t, CLIENTS["v2, 2026"], server, provider, async (url) => {
    const unsound = url.href.replace("S256", "plain");
    await page.goto(unsound);
    await sees(page, "PKCE is required");
    await photograph(page, "refused");
    assert.equal(page.url(), unsound);
    assert.equal(await page.getByRole("button").count(), 0);
    assert.equal((await decide(url, "Deny")).searchParams.get("error"), "access_denied");
    return decide(url, "Allow");
  });
  await captureOne(agent);

  await page.goto(server.base_url);
  await seesAsText(page, "#agents");
  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Disconnect");
  await page.locator("#agents:empty").waitFor();
  await assert.rejects(agent.call("get_usage"));
});

test("the inspector shows captures as they arrive, and as text", async (t) => {
  const server = await serve(t);
  const page = await open(t, server.base_url);
  await sees(page, "Open the person link");
  await page.goto(server.person_url);
  await photograph(page, "empty");
  await press(page, "New");
  await sees(page, "curl --json");
  const url = await page.locator("#url").textContent();
  const post = (path, body, headers) => fetch(url + path, { method: "POST", body, headers });

  await post(`/${encodeURIComponent(MARKUP)}`, MARKUP, { "content-type": "text/html", x: MARKUP });
  for (const part of ["#captures", "#capture dl", "#capture pre:last-child"])
    await seesAsText(page, part);
  await post("/binary", new Uint8Array([0, 255]));
  await sees(page, "00 ff");
  await post("/form", new URLSearchParams({ note: "a & b" }));
  await sees(page, "a & b");
  await post("/json", '{"2":[],"1":12345678901234567890,"s":"a\\",{"}');
  await sees(page, "12345678901234567890");
  const formatted = '{\n  "2": [],\n  "1": 12345678901234567890,\n  "s": "a\\",{"\n}';
  assert.equal(await page.locator("#capture pre").textContent(), formatted);

  await press(page, "/form");
  await sees(page, "a & b");
  await post("/later", "x");
  await sees(page, "/later", "#captures");
  await press(page, "Copy as curl");
  await sees(page, "Copied");
  assert.match(
    await page.evaluate("navigator.clipboard.readText()"),
    /^curl .*note=a\+%26\+b.*\/form/s,
  );
  server.stop();
  await sees(page, "The server does not answer");
});

test("the inspector shows a mail's code, and its HTML as text", async (t) => {
  const server = await serve(t);
  const page = await open(t, server.person_url);
  await press(page, "New");
  await sees(page, `SMTP 127.0.0.1:${server.smtp_port}`);
  const [to] = (await page.locator("#capture").innerText()).match(/\S+@mailhooks\.cc/);
  const mailer = nodemailer.createTransport({ host: "127.0.0.1", port: server.smtp_port });
  await mailer.sendMail({ from: "a@b.example", to, subject: MARKUP, html: `${MARKUP} Code: 4829` });
  await sees(page, /^4829$/, "#capture dl");
  for (const part of ["#captures", "#capture pre"]) await seesAsText(page, part);
  await photograph(page, "mail");
});

test("the inspector gives the verdict on signatures", async (t) => {
  const server = await serve(t);
  const agent = await start(t, { env: server.env });
  await server.person.approve(await agent.ok("connect_account", { email: "a@b.example" }));
  await agent.ok("wait_for_connection");
  await agent.ok("create_endpoints", { count: 2, namePrefix: "CI run" });
  const signing = { signingProvider: "stripe", signingSecret: "whsec_right" };
  const { slug } = await agent.ok("create_endpoint", { name: "Payments", ...signing });
  const page = await open(t, server.person_url);
  for (const [event, secret, verdict] of [
    ["checkout.session.completed", "whsec_right", "Valid stripe signature"],
    ["invoice.paid", "whsec_wrong", "Invalid signature"],
    ["payment_intent.succeeded", "whsec_right", "Valid stripe signature"],
  ]) {
    await agent.ok("send_webhook", { slug, provider: "stripe", event, secret });
    await sees(page, event, "#capture");
    await sees(page, verdict);
  }
  await photograph(page, "inspector");
  await page.setViewportSize({ width: 420, height: 900 });
  await photograph(page, "narrow");
});

test("the inspector follows a capture's deliveries, and shows answers as text", async (t) => {
  const server = await serve(t);
  const agent = await start(t, { env: { ...server.env, WHK_API_KEY: server.api_key } });
  const mockResponse = { status: 503, body: MARKUP };
  const target = await agent.ok("create_endpoint", { name: "Receiver", mockResponse });
  const { slug } = await agent.ok("create_endpoint", { name: "Orders" });
  const { id } = await agent.ok("add_destination", { slug, url: target.url, name: "Warehouse" });
  const page = await open(t, server.person_url);
  await agent.ok("send_webhook", { slug, body: { order: 7 } });
  await press(page, "Orders");
  await sees(page, "pending · Warehouse", "#capture");
  await sees(page, "HTTP 503", "#capture");
  await seesAsText(page, "#capture dl:last-child");
  await photograph(page, "deliveries");
  await agent.ok("update_destination", { slug, destinationId: id, enabled: false });
  await sees(page, "failed · Warehouse", "#capture");
});
