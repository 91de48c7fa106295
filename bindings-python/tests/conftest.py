import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from webhooks_cc import LocalServer

# It runs in processes of its own, once for each package; see test_official.py.
collect_ignore = ["official"]


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path):
    """Keeps every test from the user's key, credential file and proxy."""
    for name in list(os.environ):
        is_ours = name.startswith("WHK_") and name != "WHK_VECTORS_DIR"
        if is_ours or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("WHK_AGENT_FILE", str(tmp_path / "agent.json"))


@pytest.fixture
def server(monkeypatch, isolated_environment):
    """A server of the test's own, which is also where clients go by default."""
    with LocalServer(pow_difficulty=8, claim_interval=0) as server:
        monkeypatch.setenv("WHK_BASE_URL", server.base_url)
        monkeypatch.setenv("WHK_WEBHOOK_URL", server.webhook_url)
        yield server


@pytest.fixture
def client(server):
    with server.client() as client:
        yield client


@pytest.fixture
def endpoint(client):
    return client.endpoints.create()


@pytest.fixture
def run_python(tmp_path):
    """Runs a program in a new interpreter, checks that it ends cleanly, and gives its stdout."""

    def run(source, *arguments):
        command = [sys.executable, "-c", textwrap.dedent(source), *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, cwd=tmp_path)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run
