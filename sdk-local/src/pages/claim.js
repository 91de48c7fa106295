// Agents choose their own names, so everything here is written with textContent.

import { call, onSignIn, signIn } from "./person.js";

const API = "/api/agent/identity/claim";
const attempt = new URLSearchParams(location.search).get("attempt") ?? "";
const element = (id) => document.getElementById(id);
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

const ENDINGS = {
  expired: ["This code has expired", "Ask the agent for a new link and code."],
  locked: ["Too many wrong codes", "Ask the agent for a new link and code."],
  denied: ["Declined", "The agent has no access to your account. You can close this page."],
  not_found: ["This link is no longer valid", "It was used already, or a newer one replaced it."],
  wrong_account: ["This is for someone else", "The agent asked for another person's account."],
};

function show([title, message], form) {
  element("title").textContent = title;
  element("message").textContent = message;
  element("problem").textContent = "";
  for (const each of document.forms) each.hidden = each.id !== form;
  if (form) element(form).querySelector("input").focus();
}

function showRefusal({ status, body }) {
  if (status === 401) {
    const how = "Open the person link that the server printed when it started. This page follows.";
    show(["Sign in first", how], "sign-in");
  } else if (body.error in ENDINGS) {
    show(ENDINGS[body.error]);
  } else {
    const tries = body.remaining ? ` ${count(body.remaining, "attempt")} left.` : "";
    element("problem").textContent = (body.error_description ?? body.error) + tries;
  }
}

async function load() {
  const answer = await call("GET", `${API}/attempt?attempt=${encodeURIComponent(attempt)}`);
  if (answer.status !== 200) return showRefusal(answer);
  const { state, emailMatches, clientName, requestedFor, provider, endpoints } = answer.body;
  if (state !== "pending") return show(ENDINGS[state]);
  if (!emailMatches) return show(ENDINGS.wrong_account);
  const brought = endpoints.map((it) => `${it.slug} (${count(it.requestCount, "capture")})`);
  element("client-name").textContent = clientName ?? "No name given";
  element("requested-for").textContent = requestedFor + (provider ? ` (through ${provider})` : "");
  element("endpoints").textContent = brought.join("\n") || "No endpoints";
  const rights = "It will be able to read and change your endpoints and all that they capture.";
  show(["Connect this agent?", rights], "approval");
}

element("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  if (signIn(element("link").value)) load();
  else element("problem").textContent = "A person link has #person= in it.";
});

element("approval").addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = { claim_attempt_token: attempt, user_code: element("code").value };
  const answer = await call("POST", `${API}/complete`, body);
  if (answer.status !== 200) return showRefusal(answer);
  const { length } = answer.body.adopted;
  const moved = length ? `${count(length, "endpoint")} moved to your account. ` : "";
  show(["Connected", `${moved}You can close this page and go back to the agent.`]);
});

element("decline").addEventListener("click", async () => {
  const answer = await call("POST", `${API}/deny`, { claim_attempt_token: attempt });
  if (answer.status === 200) show(ENDINGS.denied);
  else showRefusal(answer);
});

onSignIn(load);
