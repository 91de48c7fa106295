import subprocess
import sys

import pytest

from webhooks_cc import WebhooksCC

SUITE = """
import pytest

@pytest.mark.parametrize("n", range(4))
def test_official_fixtures(webhooks_cc, webhooks_cc_endpoint, n):
    assert webhooks_cc_endpoint.name == f"test_official_fixtures[{n}]"
    webhooks_cc.endpoints.send(webhooks_cc_endpoint.slug, body=str(n))
    assert webhooks_cc.requests.wait_for(webhooks_cc_endpoint.slug).body == str(n)

@pytest.mark.parametrize("long_name", ["x" * 200])
def test_local_fixtures(webhooks_cc_local, webhooks_cc_local_endpoint, long_name):
    assert webhooks_cc_local.endpoints.get(webhooks_cc_local_endpoint.slug)
"""


@pytest.fixture
def run_suite(tmp_path):
    def run(*options):
        (tmp_path / "test_suite.py").write_text(SUITE)
        command = [sys.executable, "-m", "pytest", "-rs", "-p", "webhooks_cc.pytest_plugin"]
        done = subprocess.run([*command, *options], capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run


def test_without_a_key_they_skip_even_with_a_saved_connection(server, run_suite):
    pending = WebhooksCC.connect("ada@example.com")
    server.approve(pending.user_code)
    pending.wait()
    output = run_suite()
    assert "1 passed, 4 skipped" in output
    assert "WHK_API_KEY" in output
    assert "WHK_TEST_SERVER=local" in output


def test_with_a_key_they_use_that_account_and_clean_up(server, client, run_suite, monkeypatch):
    monkeypatch.setenv("WHK_API_KEY", server.api_key)
    assert "5 passed" in run_suite()
    assert server.calls().routes["POST /api/endpoints"] == 4
    assert client.endpoints.list() == []


def test_the_local_server_wins_over_a_key_and_works_under_xdist(server, run_suite, monkeypatch):
    monkeypatch.setenv("WHK_API_KEY", server.api_key)
    monkeypatch.setenv("WHK_TEST_SERVER", "local")
    assert "5 passed" in run_suite("-n", "2")
    assert server.calls().routes == {}


FAILING_SUITE = """
import asyncio, os
import webhooks_cc as whk
from webhooks_cc.verify import verify_stripe_signature

KEY = os.environ["PLANTED"]
SIGNED = {"signing_provider": "stripe", "signing_secret": KEY}

def test_update(webhooks_cc_local):
    webhooks_cc_local.endpoints.update("nope", **SIGNED)

def test_awaited_update(webhooks_cc_local_server):
    server = webhooks_cc_local_server
    client = whk.AsyncWebhooksCC(server.api_key, base_url=server.base_url)
    asyncio.run(client.endpoints.update("nope", **SIGNED))

def test_client():
    whk.WebhooksCC(KEY, base_url="not a URL")

def test_verify():
    whk.verify_signature("stripe", body={"a": 1}, headers={}, secret=KEY)

def test_verify_for_a_provider():
    verify_stripe_signature({"a": 1}, "t=1", KEY)

def test_verify_a_capture():
    whk.Request(id="1").verify("nope", KEY)

def test_build(webhooks_cc_local):
    webhooks_cc_local.build_request("http://localhost/", provider="nope", secret=KEY)

def test_model():
    whk.Endpoint(misspelt=KEY)
"""


def test_a_failing_test_shows_no_secret_from_our_frames(tmp_path, monkeypatch):
    monkeypatch.setenv("PLANTED", "whsec_planted")
    (tmp_path / "test_suite.py").write_text(FAILING_SUITE)
    command = [sys.executable, "-m", "pytest", "-p", "webhooks_cc.pytest_plugin", "--tb=long", "-l"]
    output = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path).stdout
    assert "8 failed" in output
    assert "AttributeError" not in output
    assert "whsec_planted" not in output
