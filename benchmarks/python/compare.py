"""Runs each measurement of measure.py in both environments, in turns, against one server."""

import json
import os
import subprocess
from pathlib import Path
from statistics import median

MEASURE = Path(__file__).with_name("measure.py")
ROUNDS = 5
COMPARISONS = [
    ("start", "import and first client", "ms", 5),
    ("small_call", "client CPU for a small call", "ms", 3),
    ("wait", "capture to wait_for returning", "ms", 50),
    ("page", "a page of 1,000 captures of 1 KB", "ms", 4),
    ("page_read", "that page with every field read", "ms", 2),
    ("mail_wait", "sending a 20 KB mail to having its code and link", "ms", 50),
    ("mail_read", "fetching that mail, its code and its link", "ms", 2),
]
WAIT_BUDGET_MS = 3


def measure(package: str, name: str, environment: dict[str, str]) -> float:
    command = [f"target/python-{package}/bin/python", "-I", str(MEASURE), name]
    return float(subprocess.check_output(command, env=environment))


def report(name: str, ours: float, peer: float, unit: str, target: float) -> None:
    fields = {"ours": ours, "peer": peer, "unit": unit, "target": target}
    print(json.dumps({"name": f"Python: {name}", **fields}), flush=True)


def compare(environment: dict[str, str]) -> None:
    for name, title, unit, target in COMPARISONS:
        rounds = [
            (measure("release", name, environment), measure("official", name, environment))
            for _ in range(ROUNDS)
        ]
        ours, peer = map(median, zip(*rounds, strict=True))
        report(f"{title}, beside webhooks-cc 0.2.0", ours, peer, unit, target)
        if name == "wait":
            report(f"{title}, against its budget", ours, WAIT_BUDGET_MS, unit, 1)


serve = [os.environ["WHK_BIN"], "serve", "--port", "0", "--json"]
with subprocess.Popen(serve, stdout=subprocess.PIPE) as server:
    try:
        assert server.stdout is not None
        started = json.loads(server.stdout.readline())
        names = ("api_key", "base_url", "webhook_url")
        environment = {f"WHK_{name.upper()}": started[name] for name in names}
        compare(environment | {"SMTP_PORT": str(started["smtp_port"])})
    finally:
        server.terminate()
