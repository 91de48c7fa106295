// Comparing, describing and reading captures, beside the libraries that do it.

import { diffRequests } from "@webhooks-cc/sdk";
import { htmlToText } from "@webhooks-cc/sdk/email";
import { generateRequestSchema } from "@webhooks-cc/sdk/schema";
import { createCompoundSchema } from "genson-js";
import { compile } from "html-to-text";
import microdiff from "microdiff";

import { compare, fixtures, get } from "./measure.js";

for (const { size, captures } of await fixtures()) {
  const [left, right] = captures;
  await compare(
    { name: `compare two captures of ${size}`, beside: "microdiff", target: 1 },
    () => diffRequests(left, right).differences.body,
    () => microdiff(JSON.parse(left.body), JSON.parse(right.body)).length,
  );
  await compare(
    { name: `a schema from 10 captures of ${size}`, beside: "genson-js", target: 1 },
    () => generateRequestSchema(captures, { format: "json-schema" }).code,
    () => JSON.stringify(createCompoundSchema(captures.map(({ body }) => JSON.parse(body)))),
  );
}

const { html } = (await get(`requests/${process.env.BENCH_MAIL}`)).email;
const convert = compile({ wordwrap: false });
await compare(
  { name: "the text of a 20 KB mail", beside: "html-to-text", target: 2 },
  () => htmlToText(html),
  () => convert(html),
);
