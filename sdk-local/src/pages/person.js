// The person's bearer. It arrives in the fragment of their link and stays in this origin's
// storage, so a browser sends it only when a script here chooses to.

const KEY = "webhooks-cc-person";

/** Keeps the bearer in a person link, and tells whether there was one. */
export function signIn(link) {
  const bearer = /#person=(\w+)/.exec(link)?.[1];
  if (bearer) localStorage.setItem(KEY, bearer);
  return Boolean(bearer);
}

/** Calls the API as the person. Resolves to the status (0 if unreachable) and the JSON body. */
export async function call(method, path, body) {
  try {
    const response = await fetch(path, {
      method,
      headers: {
        authorization: `Bearer ${localStorage.getItem(KEY)}`,
        "content-type": "application/json",
      },
      body: JSON.stringify(body),
    });
    return { status: response.status, body: response.status === 204 ? {} : await response.json() };
  } catch {
    return { status: 0, body: { error_description: "The server does not answer. Is it running?" } };
  }
}

/** Runs `render` now, and again whenever the person signs in, in this tab or another. */
export function onSignIn(render) {
  const refresh = () => {
    if (signIn(location.hash)) history.replaceState(null, "", location.pathname + location.search);
    render();
  };
  addEventListener("storage", refresh);
  addEventListener("hashchange", refresh);
  refresh();
}
