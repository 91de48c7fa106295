"""`whk mcp` against its budgets, and beside a small server on the official TypeScript SDK."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from subprocess import PIPE, Popen
from time import perf_counter

from measure import SIZES, SMALL, compare, in_turns, report, timed

OURS, THEIRS = [os.environ["WHK_BIN"], "mcp"], ["node", "benchmarks/node/mcp-peer.js"]
PEER = "a Node server on the MCP SDK"
HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "0"},
}

Server = Popen[bytes]


def tell(server: Server, **message: object) -> None:
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    server.stdin.flush()


def ask(server: Server, method: str, params: object) -> bytes:
    tell(server, id=1, method=method, params=params)
    answer = server.stdout.readline()
    assert b'"result"' in answer[:50], answer
    assert b'"isError":true' not in answer[-100:], answer
    return answer


@contextmanager
def started(command: list[str], env: dict[str, str] | None = None) -> Iterator[Server]:
    with Popen(command, env=env, stdin=PIPE, stdout=PIPE, bufsize=1 << 16) as server:
        ask(server, "initialize", HELLO)
        tell(server, method="notifications/initialized")
        yield server


def starting(tools: str, env: dict[str, str]) -> None:
    peaks: dict[str, float] = {}

    def one_round(command: list[str]) -> float:
        began = perf_counter()
        with started(command, env) as server:
            ask(server, "tools/list", {})
            elapsed = perf_counter() - began
            peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
        peaks[command[0]] = max(peaks.get(command[0], 0), int(peak[1]) * 1024)
        return elapsed

    name = f"start to the list of {tools} tools"
    ours, peer = in_turns(partial(one_round, OURS), partial(one_round, THEIRS))
    report(name, "its budget", 1, ours, 20e-3)
    report(f"{name}: memory", "its budget", 1, peaks[OURS[0]], 20e6, unit="B")
    if tools == "account":
        report(name, PEER, 2, ours, peer, headline="MCP: start and list tools")


def calling(*servers: Server) -> None:
    def call(server: Server, tool: str, **arguments: object) -> bytes:
        return ask(server, "tools/call", {"name": tool, "arguments": arguments})

    def beside(detail: str, tool: str, **arguments: object) -> None:
        sides = (timed(partial(call, server, tool, **arguments)) for server in servers)
        compare(f"`{tool}`{detail}", PEER, 1, *sides)

    beside("", "get_endpoint", slug=SMALL)
    beside(" that finds 50", "search_requests", slug=SMALL, q="order_9")
    beside(", 20 KB", "get_email", requestId=os.environ["BENCH_MAIL"])
    for size, slug in SIZES.items():
        answer = json.loads(call(servers[1], "list_requests", endpointSlug=slug, limit=1))
        [capture] = json.loads(answer["result"]["content"][0]["text"])
        beside(f", 10 of {size}", "list_requests", endpointSlug=slug, limit=10)
        beside(f", {size}", "get_request", requestId=capture["id"])
        beside(f", {size}", "send_to", url=os.environ["BENCH_SINK"], body=capture["body"])


starting("sandbox", {name: value for name, value in os.environ.items() if name != "WHK_API_KEY"})
starting("account", dict(os.environ))
with started(OURS) as our_server, started(THEIRS) as their_server:
    calling(our_server, their_server)
