import { call, onSignIn } from "./person.js";

const [approval, code, message, problem] = ["approval", "code", "message", "problem"].map((id) =>
  document.getElementById(id),
);

approval.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { status, body } = await call("POST", "/api/auth/device-authorize", {
    userCode: code.value,
  });
  if (status === 200) {
    approval.hidden = true;
    problem.textContent = "";
    message.textContent = `Logged in as ${body.email}. You can close this page.`;
  } else if (status === 401) {
    problem.textContent = "First open the person link that the server printed, then try again.";
  } else {
    problem.textContent = body.error_description ?? body.error;
  }
});

onSignIn(() => {
  problem.textContent = "";
});
