#!/usr/bin/env node
// Runs `whk mcp` from the SDK's package, in this process, so that the core is shipped once.

const path = require("node:path");

const manifest = require.resolve("@webhooks-cc/sdk/package.json");
process.argv.splice(2, 0, "mcp");
require(path.join(path.dirname(manifest), require(manifest).bin.whk));
