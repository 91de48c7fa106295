// The baseline for `whk mcp`: a few of its tools as one would write them with the official SDK.
// They pass the server's JSON on, and shorten nothing.

const fromClients = require("node:module").createRequire(`${process.cwd()}/mcp/clients/`);
const { McpServer } = fromClients("@modelcontextprotocol/sdk/server/mcp.js");
const { StdioServerTransport } = fromClients("@modelcontextprotocol/sdk/server/stdio.js");
const { z } = fromClients("zod");

const { get } = require("./measure.js");

const server = new McpServer({ name: "baseline", version: "0" });
const tool = (name, inputSchema, work) =>
  server.registerTool(name, { inputSchema }, async (input) => ({
    content: [{ type: "text", text: JSON.stringify(await work(input), null, 2) }],
  }));

tool("get_endpoint", { slug: z.string() }, ({ slug }) => get(`endpoints/${slug}`));
for (const name of ["get_request", "get_email"]) {
  tool(name, { requestId: z.string() }, ({ requestId }) =>
    get(`requests/${requestId}?extracts=true`),
  );
}
tool("list_requests", { endpointSlug: z.string(), limit: z.number() }, (input) =>
  get(`endpoints/${input.endpointSlug}/requests?limit=${input.limit}`),
);
tool("search_requests", { slug: z.string(), q: z.string() }, (input) =>
  get(`search/requests?${new URLSearchParams(input)}`),
);
tool("send_to", { url: z.string(), body: z.string() }, async ({ url, body }) => {
  const response = await fetch(url, { method: "POST", body });
  return { status: response.status, body: await response.text() };
});
void server.connect(new StdioServerTransport());
