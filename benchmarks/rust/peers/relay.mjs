// The baseline: a relay as one would write it in Node. It answers at once and then passes the
// request on. It stores, signs, logs and retries nothing.

import { createServer } from "node:http";

const [target, order] = process.argv.slice(2);
// As many tries under way as the local server allows a destination.
const lanes = Array(order === "ordered" ? 1 : 8).fill(Promise.resolve());
let count = 0;

async function deliver({ method, url, headers }, body) {
  const kept = { "content-type": headers["content-type"] };
  await (await fetch(target + url, { method, headers: kept, body })).arrayBuffer();
}

const server = createServer((request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    response.writeHead(200, { "content-length": 2 }).end("OK");
    const lane = count++ % lanes.length;
    lanes[lane] = lanes[lane].then(() => deliver(request, Buffer.concat(chunks)));
  });
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
