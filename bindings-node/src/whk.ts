#!/usr/bin/env node
// The `whk` command, which is in the same native library as the SDK.

import { native } from "./bridge/native.js";

// Removing the last listener leaves a signal with no handler at all. Node's own would end the
// process before `whk` had stopped in good order.
const ignore = () => {};
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, ignore).off(signal, ignore);

// `whk mcp setup` writes down how to start `whk`, which here is not the running program alone.
process.env.WHK_COMMAND = JSON.stringify([process.execPath, __filename]);

process.exitCode = native.whk(process.argv.slice(2));
