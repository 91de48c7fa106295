// Keeps the page in step with the server. It polls, because one cheap call covers every endpoint
// and agent, holds none of the browser's six connections, and survives a restart of the server.

import { captureView } from "./capture.js";
import { deliveriesView } from "./deliveries.js";
import { button, copy, element, timeOfDay } from "./elements.js";
import { call, onSignIn } from "./person.js";

const POLL_MILLIS = 500;
/** The server checks a signature after storing the capture, so a new one is read a few times. */
const VERDICT_READS = 4;

const byId = (id) => document.getElementById(id);
/** What the person chose. Until they do, the page follows the newest endpoint and capture. */
let chosen = {};
let arrivals = { lines: [] };
let detail = {};
const drawn = new Map();
let queue = Promise.resolve();

/** Redraws only on a change, so that focus and selected text stay. */
function draw(id, data, build) {
  const state = JSON.stringify(data);
  if (drawn.get(id) === state) return;
  drawn.set(id, state);
  const focused = byId(id).contains(document.activeElement) && document.activeElement.value;
  byId(id).replaceChildren(...build());
  if (focused) byId(id).querySelector(`[value="${focused}"]`)?.focus();
}

function choose(change) {
  chosen = change;
  refresh();
}

function choice(value, isCurrent, change, ...children) {
  const row = button("button.row", () => choose(change), ...children);
  row.value = value;
  row.ariaCurrent = String(isCurrent);
  return element("li", row);
}

function endpointRow({ slug, name, isSandbox, count }, current, most) {
  return choice(
    slug,
    slug === current.slug,
    { slug },
    element("span.label", name ?? slug),
    element("span.aside", count > most ? `${most}+` : String(count)),
    element("span.note", isSandbox ? "sandbox" : slug),
  );
}

function captureRow({ id, method, path, receivedAt, provider, event }, currentId) {
  return choice(
    id,
    id === currentId,
    { slug: arrivals.slug, id },
    element("span.label", element("span.method", method), " ", path),
    element("span.aside", timeOfDay(receivedAt)),
    provider && element("span.note", [provider, event].filter(Boolean).join(" · ")),
  );
}

function agentRow({ id, clientName, kind, connectedAt }) {
  const name = clientName ?? "No name given";
  const disconnect = async () => {
    if (!confirm(`Disconnect ${name}? Its endpoints stay.`)) return;
    await call("DELETE", `/api/agent/registrations/${id}`);
    refresh();
  };
  const since = new Date(connectedAt).toLocaleDateString([], { month: "short", day: "numeric" });
  return element(
    "li.row",
    element("bdi.label", name),
    button("button.disconnect", disconnect, "Disconnect"),
    element("span.note", `${kind === "oauth" ? "OAuth," : "Since"} ${since}`),
  );
}

async function readArrivals({ slug, newest, count }, most) {
  if (arrivals.slug !== slug || count < arrivals.count) arrivals = { slug, lines: [] };
  arrivals.count = count;
  const after = arrivals.lines[0]?.seq ?? 0;
  if (newest > after) {
    const { status, body } = await call("GET", `/inspector/endpoints/${slug}?after=${after}`);
    if (status === 200) arrivals.lines = [...body, ...arrivals.lines];
  }
  arrivals.lines = arrivals.lines.slice(0, Math.min(count, most));
}

async function readDetail(id) {
  if (detail.id !== id) detail = { id, reads: 0 };
  const { request } = detail;
  const hasVerdict = request?.signatureVerified != null || request?.signatureError;
  if (!id || hasVerdict || detail.reads >= VERDICT_READS) return;
  const { status, body } = await call("GET", `/inspector/requests/${id}`);
  if (status === 200) detail = { id, request: body, reads: detail.reads + 1 };
  if (status === 404) detail.reads = VERDICT_READS;
}

async function readDeliveries(id) {
  const answer = id && (await call("GET", `/inspector/requests/${id}/deliveries`));
  return answer?.status === 200 ? answer.body : [];
}

function emptyView(endpoint, smtpPort) {
  if (!endpoint) {
    return [
      element("h1", "Nothing to watch yet"),
      element("p.muted", "Press New for a URL that captures webhooks, or let an agent make one."),
      element("h2", "Remote MCP server"),
      element("pre", `${location.origin}/mcp`),
      element("h2", "Command line"),
      element("pre", `whk sandbox create --api-url ${location.origin}`),
    ];
  }
  return [
    element("h2", "Try it"),
    element("pre", `curl --json '{"hello":"world"}' ${endpoint.url}`),
    ...(endpoint.emailAddress
      ? [
          element("h2", "Or send mail"),
          element("pre", `SMTP 127.0.0.1:${smtpPort}\nTo: ${endpoint.emailAddress}`),
        ]
      : []),
  ];
}

async function update() {
  const { status, body } = await call("GET", "/inspector/overview");
  byId("status").textContent = status === 200 ? "Live" : "The server does not answer";
  byId("status").className = status === 200 ? "valid" : "invalid";
  if (status !== 200 && status !== 401) return;
  byId("sign-in").hidden = status === 200;
  byId("inspector").hidden = status !== 200;
  if (status !== 200) return;

  const { email, endpoints, agents, shownCaptures } = body;
  const endpoint = endpoints.find(({ slug }) => slug === chosen.slug) ?? endpoints[0];
  await readArrivals(endpoint ?? { count: 0 }, shownCaptures);
  const id = (endpoint?.slug === chosen.slug && chosen.id) || arrivals.lines[0]?.id;
  await readDetail(id);
  const deliveries = await readDeliveries(id);

  const { lines } = arrivals;
  const { request } = detail;
  byId("arrivals").hidden = !endpoint;
  draw("email", email, () => [email]);
  draw("url", [endpoint?.url], () => [endpoint?.url ?? ""]);
  draw("endpoints", [endpoints, endpoint], () =>
    endpoints.map((each) => endpointRow(each, endpoint, shownCaptures)),
  );
  draw(
    "agents",
    agents.map((agent) => agent.id),
    () => agents.map(agentRow),
  );
  draw("captures", [lines, id], () => lines.map((line) => captureRow(line, id)));
  const shown = [endpoint?.url, request?.id, request?.signatureVerified, request?.signatureError];
  draw("capture", [shown, deliveries], () =>
    request
      ? [...captureView(request), ...deliveriesView(deliveries)]
      : emptyView(endpoint, body.smtpPort),
  );
}

/** Updates take turns, so a slow answer cannot overwrite a newer one. */
function refresh() {
  queue = queue.then(update).catch(reportError);
  return queue;
}

async function poll() {
  if (!document.hidden && byId("sign-in").hidden) await refresh();
  setTimeout(poll, POLL_MILLIS);
}

byId("copy-url").addEventListener("click", ({ target }) => copy(byId("url").textContent, target));
byId("create").addEventListener("click", async () => {
  const { status, body } = await call("POST", "/api/endpoints");
  if (status === 200) choose({ slug: body.slug });
  else alert(body.error_description ?? body.error);
});

onSignIn(refresh);
poll();
