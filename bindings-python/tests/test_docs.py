"""Runs the examples, and the Python blocks of the README and the manual."""

import re
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from webhooks_cc import WebhooksCCError

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = [*ROOT.glob("README.md"), *ROOT.glob("bindings-python/README.md"), *ROOT.glob("docs/*.md")]
PYTEST = ["-m", "pytest", "-p", "webhooks_cc.pytest_plugin"]


def run(path, server=None):
    """Runs a program or a test file. The person approves each code that it prints."""
    runner = PYTEST if "\ndef test_" in f"\n{path.read_text('utf-8')}" else []
    command = [sys.executable, "-u", *runner, path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as program:
        patience = threading.Timer(120, program.kill)
        patience.start()
        for line in program.stdout:
            print(line, end="")
            for code in re.findall(r"\b\d{6}\b", line) if server else []:
                with suppress(WebhooksCCError, ValueError):
                    server.approve(code)
        patience.cancel()
    assert program.returncode == 0


@pytest.mark.parametrize(
    "page",
    sorted(page for page in PAGES if BLOCK.search(page.read_text("utf-8"))),
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_page(page, server, tmp_path, monkeypatch):
    """A page's blocks run in order as one program; those that define tests, under pytest."""
    monkeypatch.setenv("WHK_API_KEY", server.api_key)
    monkeypatch.chdir(tmp_path)
    programs = {}
    for block in BLOCK.findall(page.read_text("utf-8")):
        name = "test_page.py" if "\ndef test_" in f"\n{block}" else "page.py"
        programs[name] = programs.get(name, "") + block
    for name, source in programs.items():
        (tmp_path / name).write_text(source, "utf-8")
        run(tmp_path / name, server)


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/python/*.py")), ids=lambda p: p.name)
def test_example(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(path)
