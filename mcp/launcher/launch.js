#!/usr/bin/env node
// Runs `whk mcp` from the SDK's package, in this process, so that the core is shipped once.

const path = require("node:path");

const manifest = require.resolve("@webhooks-cc/sdk/package.json");
const { bin, version } = require(manifest);
if (!bin?.whk) {
  console.error(
    `@webhooks-cc/sdk ${version} has no whk command, so it is not the package that this launcher ` +
      "was built with. Install the two tarballs together.",
  );
  process.exit(1);
}
process.argv.splice(2, 0, "mcp");
require(path.join(path.dirname(manifest), bin.whk));
