// Clients choose their own names, so everything here is written with textContent.
// Only the person's click leaves this page: a refused request is shown, never redirected.

import { call, onSignIn } from "./person.js";

const API = "/api/oauth2/authorize";
const form = document.getElementById("consent");
let parameters;

function fill(texts) {
  for (const [id, text] of Object.entries(texts)) document.getElementById(id).textContent = text;
}

function show(title, message, problem = "") {
  fill({ title, message, problem });
  form.hidden = true;
}

function showRefusal({ status, body }) {
  if (status === 401) {
    const how = "Open the person link that the server printed when it started, in this browser.";
    show("Sign in first", `${how} This page then goes on by itself.`);
  } else {
    const reason = [body.error, body.error_description].filter(Boolean).join(": ");
    show("This request cannot be allowed", "Nothing was sent to the app.", reason);
  }
}

onSignIn(async () => {
  const answer = await call("GET", API + location.search);
  if (answer.status !== 200) return showRefusal(answer);
  const { clientName, clientUri, publisher, redirectUri, signedInAs } = answer.body;
  parameters = answer.body.parameters;
  const rights = "It will be able to read and change your endpoints and all that they capture.";
  show("Allow this app?", `${rights} Allow it only if you just asked it to connect.`);
  fill({
    "client-name": clientName ?? "No name given",
    publisher: publisher ?? `Not verified${clientUri ? `; it claims ${clientUri}` : ""}`,
    "redirect-uri": redirectUri,
    account: signedInAs,
  });
  form.hidden = false;
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const decision = event.submitter.value;
  form.inert = true;
  const answer = await call("POST", API, { ...parameters, decision });
  form.inert = false;
  if (answer.body.error === "too_many_agents")
    return fill({ problem: answer.body.error_description });
  if (answer.status !== 200) return showRefusal(answer);
  // With an app's own scheme the browser stays here, so the page needs an ending.
  show(decision === "approve" ? "Allowed" : "Denied", "You can go back to the app.");
  location.assign(answer.body.redirect);
});
