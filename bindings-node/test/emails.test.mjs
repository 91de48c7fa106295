import assert from "node:assert/strict";
import { test } from "node:test";

import { NotFoundError, extractCode, extractLink } from "@webhooks-cc/sdk";
import { captureEmailDuring } from "@webhooks-cc/sdk/testing";
import nodemailer from "nodemailer";

import { account } from "./fixtures.mjs";

const send = (server, to, subject) =>
  nodemailer.createTransport({ host: "127.0.0.1", port: server.smtpPort }).sendMail({
    from: "Shop <hi@shop.test>",
    to,
    subject,
    html: '<p>Your code is 482913</p><a href="https://shop.test/verify?a=1&amp;b=2">Go</a>',
  });

test("mail is awaited, listed and rendered", async (t) => {
  const { server, client, slug, post } = await account(t);
  const { emails } = client;
  assert.equal(await emails.latest(slug), null);
  const waiting = emails.waitFor(slug, { tag: "a", subject: /^WELCOME/i });
  await post("webhook");
  await send(server, emails.address(slug), "Other");
  await send(server, emails.address(await client.endpoints.get(slug), "a"), "Welcome ✓");

  const mail = await waiting;
  assert.deepEqual(
    [mail.email.subject, extractCode(mail), extractLink(mail)],
    ["Welcome ✓", "482913", "https://shop.test/verify?a=1&b=2"],
  );
  assert.equal((await emails.waitForAll(slug, { count: 2 }))[1].id, mail.id);
  assert.equal((await emails.latest(slug, { tag: null })).email.subject, "Other");
  assert.equal((await emails.list(slug, { from: /shop/ })).length, 2);
  const [webhook] = await client.requests.list(slug, { kind: "http" });
  await assert.rejects(emails.get(webhook.id), NotFoundError);

  const { body } = await emails.render(mail.id, { format: "postmark" });
  assert.equal((await emails.toInbound(await emails.get(mail.id), "postmark")).body, body);
  assert.equal(emails.toJson(mail).data.endpoint.slug, slug);
  assert.equal((await emails.sendTest(slug, { tag: "b" })).status, "captured");
});

test("captureEmailDuring hands the action a tagged address", async (t) => {
  const { server, client } = await account(t);
  const action = (address, endpoint) => send(server, address, endpoint.name);
  const [mail] = await captureEmailDuring(client, action, { tag: "run", name: "Sign-up" });
  assert.deepEqual([mail.email.tag, mail.email.subject], ["run", "Sign-up"]);
});
