"""From starting `whk mcp` to the whole answer to `tools/list`, against fixed budgets."""

import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

WHK = os.environ["WHK_BIN"]
RUNS = 31
BUDGET_MS = 20
BUDGET_MB = 20
HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "0"},
}


def line(**message: object) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"


def start_once(env: dict[str, str]) -> tuple[float, float]:
    """The milliseconds until the list, and the peak resident megabytes by then."""
    started = time.perf_counter()
    pipe = subprocess.PIPE
    with subprocess.Popen([WHK, "mcp"], env=env, stdin=pipe, stdout=pipe) as child:
        assert child.stdin
        assert child.stdout
        for question in (
            line(id=1, method="initialize", params=HELLO),
            line(method="notifications/initialized") + line(id=2, method="tools/list"),
        ):
            child.stdin.write(question)
            child.stdin.flush()
            answer = child.stdout.readline()
        elapsed = time.perf_counter() - started
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text())
    assert peak
    assert len(json.loads(answer)["result"]["tools"]) >= 11
    return elapsed * 1000, int(peak[1]) * 1024 / 1e6


def report(name: str, ours: float, budget: float, unit: str) -> None:
    print(json.dumps({"name": name, "ours": ours, "peer": budget, "unit": unit, "target": 1}))


def main() -> None:
    serve = [WHK, "serve", "--port", "0", "--json"]
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(serve, stdout=subprocess.PIPE) as child,
    ):
        try:
            assert child.stdout
            server = json.loads(child.stdout.readline())
            env = {"WHK_BASE_URL": server["base_url"], "WHK_AGENT_FILE": f"{home}/agent.json"}
            for tools, more in (("sandbox", {}), ("account", {"WHK_API_KEY": server["api_key"]})):
                times, sizes = zip(*(start_once(env | more) for _ in range(RUNS)), strict=True)
                name = f"whk mcp, start to the list of {tools} tools"
                report(
                    f"{name}: time, against the budget", statistics.median(times), BUDGET_MS, "ms"
                )
                report(f"{name}: memory, against the budget", max(sizes), BUDGET_MB, "MB")
        finally:
            child.terminate()


if __name__ == "__main__":
    main()
