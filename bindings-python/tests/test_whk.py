import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from webhooks_cc import WebhooksCC

WHK = [sys.executable, "-m", "webhooks_cc"]


def test_whk_serves_until_it_is_interrupted():
    with subprocess.Popen([*WHK, "serve", "--port", "0", "--json"], stdout=subprocess.PIPE) as whk:
        try:
            started = json.loads(whk.stdout.readline())
            assert WebhooksCC(started["api_key"], base_url=started["base_url"]).usage().used == 0
        finally:
            whk.send_signal(signal.SIGINT)
        assert whk.wait(30) == 0


def test_whk_gives_its_exit_status():
    assert subprocess.run([*WHK, "no-such-command"], capture_output=True).returncode == 2


@pytest.mark.parametrize("flags", [[], ["--no-color"]])
def test_a_terminal_gets_a_spinner_and_colour(server, monkeypatch, flags):
    monkeypatch.setenv("TERM", "xterm")
    for name in ("NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"):
        monkeypatch.delenv(name, raising=False)
    endpoint = WebhooksCC.sandbox().endpoints.create()
    screen, terminal = pty.openpty()
    command = [*WHK, *flags, "sandbox", "wait", endpoint.slug]
    with subprocess.Popen(command, stdout=terminal, stderr=terminal) as whk:
        os.close(terminal)
        shown = b""
        while "⠋".encode() not in shown:
            shown += os.read(screen, 4096)
        server.client().send_to(endpoint.url, body="at last")
        while b"at last" not in shown:
            shown += os.read(screen, 4096)
        assert whk.wait(30) == 0
    os.close(screen)
    assert (b"\x1b[" in shown) == (not flags)


def test_the_entry_that_setup_writes_imports_nothing_from_the_project(tmp_path):
    subprocess.run([*WHK, "mcp", "setup", "cursor", "--local"], cwd=tmp_path, check=True)
    entry = json.loads((tmp_path / ".cursor/mcp.json").read_text())["mcpServers"]["webhooks-cc"]
    for name in ("json", "signal", "webhooks_cc"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('a project file ran')")
    command = [entry["command"], *entry["args"], "--help"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "setup" in done.stdout
