"""Runs the tests in official/ on this package and on the published one, against our server."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("package", ["ours", "published"])
def test_both_packages_pass(package, server, repository, monkeypatch):
    monkeypatch.setenv("WHK_API_KEY", server.api_key)
    monkeypatch.setenv("SMTP_PORT", str(server.smtp_port))
    python = sys.executable
    if package == "published":
        python = repository / "target/python-official/bin/python"
        monkeypatch.delenv("PYTHONPATH", raising=False)
        check = "import httpx, webhooks_cc; assert webhooks_cc.__version__ == '0.2.0'"
        subprocess.run([python, "-c", check], check=True)
    folder = Path(__file__).with_name("official")
    command = [python, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "--confcutdir=."]
    subprocess.run(command, cwd=folder, check=True, timeout=300)
