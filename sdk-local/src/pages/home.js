import { call, onSignIn } from "./person.js";

onSignIn(async () => {
  const { status } = await call("GET", "/api/agent/registrations");
  const [title, message] =
    status === 200
      ? ["You are signed in", "When an agent gives you a link and a code, open it in this browser."]
      : ["Sign in", "Open the person link that the server printed when it started."];
  document.getElementById("title").textContent = title;
  document.getElementById("message").textContent = message;
});
