"""Mistakes in arguments that would otherwise let a test pass wrongly."""

import time
from datetime import datetime, timezone

import pytest

import webhooks_cc as whk


def test_an_unknown_key_in_a_dict_is_refused(client, endpoint):
    calls = {
        "status_code": lambda: client.endpoints.create(mock_response={"status_code": 500}),
        "max_atempts": lambda: whk.WebhooksCC("whcc_key", retry={"max_atempts": 2}),
        "timestmp": lambda: client.requests.replay("id", endpoint.url, sign={"timestmp": 1}),
        "logik": lambda: client.destinations.create(
            endpoint.slug, url=endpoint.url, filter={"conditions": [], "logik": "or"}
        ),
    }
    for name, call in calls.items():
        with pytest.raises(whk.InvalidInputError, match=f'Unknown option "{name}"'):
            call()


def test_a_dict_may_spell_its_keys_as_keywords(server):
    server.inject_fault(status=503, times=1)
    with server.client(retry={"max_attempts": 2, "backoff": 1}) as client:
        assert client.endpoints.list() == []


def test_units(client, endpoint):
    with pytest.raises(whk.InvalidInputError, match="epoch seconds"):
        client.requests.list(endpoint.slug, since=time.time())
    moment = datetime.fromtimestamp(1_800_000_000, timezone.utc)
    built = whk.build_request(endpoint.url, provider="stripe", secret="s", timestamp=moment)
    assert built.headers["stripe-signature"].startswith("t=1800000000,")


def test_an_assertion_is_true_only_if_it_passes():
    request = whk.Request(id="1", method="PUT")
    assert whk.assert_request(request, {"method": "PUT"})
    assert not whk.assert_request(request, {"method": "POST"})


def test_a_printed_capture_hides_credentials():
    secret = dict.fromkeys(["authorization", "x-api-key", "cookie", "x-gitlab-token"], "planted")
    request = whk.Request(id="1", headers={**secret, "accept": "shown"})
    assert "planted" not in repr(request)
    assert "shown" in repr(request)


def test_a_tilde_in_a_path_is_the_home_folder(tmp_path, monkeypatch):
    home, project = tmp_path / "home", tmp_path / "project"
    project.mkdir()
    monkeypatch.chdir(project)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("WHK_AGENT_FILE", "~/variable.json")
    with whk.LocalServer(data="~/data.db") as server:
        whk.WebhooksCC.sandbox(base_url=server.base_url)
        whk.WebhooksCC.sandbox(base_url=server.base_url, credentials_file="~/option.json")
        whk.SigningAgent(server.base_url, key_file="~/key.json").token()
    for name in ("data.db", "variable.json", "option.json", "key.json"):
        assert (home / name).is_file()
    assert not list(project.iterdir())


def test_a_byte_order_mark_before_json_is_skipped(client, endpoint):
    client.endpoints.send(endpoint.slug, body=b'\xef\xbb\xbf{"a": 1}')
    assert client.requests.wait_for(endpoint.slug).json() == {"a": 1}


def test_a_matcher_that_was_left_uncalled_passes_nothing(client, endpoint):
    client.endpoints.send(endpoint.slug, body="unsigned")
    for match in (lambda _: whk.match_verified(), whk.match_any(lambda _: whk.match_verified())):
        with pytest.raises(TypeError, match="returned a function"):
            client.requests.wait_for(endpoint.slug, match=match)
