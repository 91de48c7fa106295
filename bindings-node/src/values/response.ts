/** What the receiver of a webhook answered, as `fetch` would give it. */
export type Response = globalThis.Response;

interface Answer {
  status: number;
  statusText: string;
  url: string;
  headers: Record<string, string[]>;
  body: string;
}

export function readResponse(answer: Answer): Response {
  return Object.defineProperty(construct(answer), "url", { value: answer.url });
}

function construct({ status, statusText, headers, body }: Answer): Response {
  const pairs = Object.entries(headers).flatMap(([name, values]) =>
    // `Headers` holds bytes, one to a character.
    values.map((value): [string, string] => [name, Buffer.from(value).toString("latin1")]),
  );
  const init = { statusText, headers: pairs };
  const bytes = body === "" ? null : Buffer.from(body, "base64");
  if (status >= 200 && status <= 599) {
    return new Response([204, 205, 304].includes(status) ? null : bytes, { ...init, status });
  }
  // A server may answer with a status that the constructor refuses.
  const response = new Response(bytes, { ...init, status: 500 });
  return Object.defineProperty(response, "status", { value: status });
}
