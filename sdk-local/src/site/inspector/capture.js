// The view of one capture.

import { button, copy, element } from "./elements.js";

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;
/** Past this many characters a body is shown as it came, which keeps the page quick. */
const MAX_FORMATTED = 200_000;
const MAX_INDENT = 40;
const HEX_BYTES = 1024;

/** Indents token by token. Printing a parsed value would round large numbers and reorder keys. */
function formatJson(text) {
  const view = element("pre");
  const tokens = text.match(JSON_TOKEN);
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.min(depth, MAX_INDENT))}`;
  tokens.forEach((token, index) => {
    if (token === "{" || token === "[") {
      depth += 1;
      view.append(token + newLine());
    } else if (token === "}" || token === "]") {
      depth -= 1;
      view.append(newLine() + token);
    } else if (token === "," || token === ":") {
      view.append(token === "," ? `,${newLine()}` : ": ");
    } else {
      const kind = tokens[index + 1] === ":" ? "key" : token[0] === '"' ? "string" : "literal";
      view.append(element(`span.${kind}`, token));
    }
  });
  return view;
}

function formatBytes(base64) {
  const bytes = atob(base64).slice(0, HEX_BYTES + 1);
  const pairs = Array.from(bytes, (byte) => byte.charCodeAt(0).toString(16).padStart(2, "0"));
  return element("pre", pairs.fill("…", HEX_BYTES).join(" "));
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function table(pairs) {
  const view = element("dl");
  for (const [name, value] of pairs) view.append(element("dt", name), element("dd", value));
  return view;
}

function formatBody({ body, bodyRaw, contentType }) {
  if (bodyRaw) return formatBytes(bodyRaw);
  if (!body) return element("p.muted", "Empty.");
  if (body.length > MAX_FORMATTED) return element("pre", body);
  if (parse(body) !== undefined) return formatJson(body);
  const isForm = contentType?.includes("x-www-form-urlencoded");
  return isForm ? table(new URLSearchParams(body)) : element("pre", body);
}

function verdict({ signatureVerified, signatureError, signingProvider }) {
  const reason = parse(signatureError)?.message ?? signatureError;
  if (signatureVerified) return element("p.verdict.valid", `Valid ${signingProvider} signature`);
  if (signatureVerified === false)
    return element("p.verdict.invalid", `Invalid signature: ${reason}`);
  return element("p.verdict", `Signature not checked${reason ? `: ${reason}` : ""}`);
}

const mailboxes = (list) =>
  list
    .map(({ name, address }) => (name && address ? `${name} <${address}>` : (name ?? address)))
    .join(", ");

/** A mail's HTML is shown as its source, and its links as text, so that nothing in it loads or runs. */
function emailView({ email, extracts, path }) {
  const facts = [
    ["From", mailboxes(email.from)],
    ["To", mailboxes(email.to)],
    ["Cc", mailboxes(email.cc)],
    ["Delivered to", path],
    ...extracts.codes.map((code) => ["Code", code]),
    ...extracts.links.map(({ url }) => ["Link", url]),
    ...email.attachments.map(({ filename, contentType, size }) => [
      "Attachment",
      `${filename ?? "Unnamed"} · ${contentType} · ${size.toLocaleString()} bytes`,
    ]),
  ];
  const section = (title, text) => (text ? [element("h2", title), element("pre", text)] : []);
  return [
    element("h2", "Mail"),
    table(facts.filter(([, value]) => value)),
    ...section("Text", email.text),
    ...section("HTML source", email.html),
  ];
}

export function captureView(request) {
  const { method, path, headers, queryParams, receivedAt, size, curl, email, bodyRaw } = request;
  const query = Object.entries(queryParams);
  const when = new Date(receivedAt).toLocaleString([], { hourCycle: "h23" });
  const facts = [when, `${size.toLocaleString()} bytes`, request.contentType].filter(Boolean);
  return [
    element(
      "div.title",
      element("h1", element("span.method", method), " ", email?.subject ?? path),
      curl && button("button", (trigger) => copy(curl, trigger), "Copy as curl"),
    ),
    element("p.muted", facts.join(" · ")),
    ...(email ? emailView(request) : [verdict(request)]),
    ...(query.length ? [element("h2", "Query"), table(query)] : []),
    element("h2", "Headers"),
    table(Object.entries(headers)),
    element("h2", email ? "Raw message" : bodyRaw ? "Body, in hexadecimal" : "Body"),
    email ? element("pre", request.body) : formatBody(request),
  ];
}
