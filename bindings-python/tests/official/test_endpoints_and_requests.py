"""Each endpoint and request method."""

import dataclasses
import threading
import time

import pytest

import webhooks_cc as sdk

MOCK = {"status": 202, "body": "queued", "headers": {"x-mock": "yes"}}
RULE = {
    "conditions": [{"field": "method", "op": "eq", "value": "PUT"}],
    "response": {"status": 409, "body": "no", "headers": {}},
}


def send(client, endpoint, *bodies):
    for body in bodies:
        assert client.endpoints.send(endpoint.slug, body=body).status_code == 200
        # Distinct timestamps, because the published package orders captures by them alone.
        time.sleep(0.002)


def test_create_get_list_and_delete(client):
    created = client.endpoints.create("orders", expires_in="1h", mock_response=MOCK)
    assert (created.name, created.is_ephemeral, created.mock_response) == ("orders", True, MOCK)
    assert created.expires_at > created.created_at
    assert client.endpoints.get(created.slug).id == created.id
    assert created.slug in [each.slug for each in client.endpoints.list()]
    client.endpoints.delete(created.slug)
    with pytest.raises(sdk.NotFoundError) as caught:
        client.endpoints.get(created.slug)
    assert caught.value.status_code == 404


def test_update_and_send(client, endpoint):
    updated = client.endpoints.update(endpoint.slug, mock_response=MOCK, response_rules=[RULE])
    assert (updated.name, updated.response_rules[0]["response"]["status"]) == ("shared test", 409)
    response = client.endpoints.send(endpoint.slug, body={"n": 1})
    assert (response.status_code, response.text) == (202, "queued")
    assert response.headers["X-Mock"] == "yes"
    assert client.endpoints.send(endpoint.slug, method="put").status_code == 409
    assert client.endpoints.update(endpoint.slug, mock_response=None).mock_response is None


def test_preview_response(client, endpoint):
    preview = client.endpoints.preview_response(endpoint.slug, mock_response=MOCK)
    assert (preview.rule, preview.response.status, preview.request.sample) == (None, 202, True)


def test_send_template_is_verified_by_the_server(client, endpoint):
    client.endpoints.update(endpoint.slug, signing_provider="github", signing_secret="s3cret")
    client.endpoints.send_template(endpoint.slug, provider="github", secret="s3cret")
    request = client.requests.wait_for(endpoint.slug, match=sdk.match_verified(), timeout="10s")
    assert request.header("X-Hub-Signature-256").startswith("sha256=")


def test_list_and_get(client, endpoint):
    send(client, endpoint, {"n": 1}, {"n": 2})
    newest, oldest = client.requests.list(endpoint.slug)
    assert (newest.json(), oldest.json()) == ({"n": 2}, {"n": 1})
    assert client.requests.list(endpoint.slug, limit=1) == [newest]
    assert client.requests.list(endpoint.slug, kind="email") == []
    request = client.requests.get(oldest.id)
    assert (request.endpoint_id, request.method, request.path) == (endpoint.id, "POST", "/")
    assert (request.content_type, request.is_email) == ("application/json", False)
    assert sdk.Request.from_dict(request.raw) == request
    assert dataclasses.asdict(request)["size"] == len(request.body)


def test_list_paginated(client, endpoint):
    send(client, endpoint, "a", "b", "c")
    first = client.requests.list_paginated(endpoint.slug, limit=2)
    rest = client.requests.list_paginated(endpoint.slug, limit=2, cursor=first.cursor)
    assert (first.has_more, rest.has_more) == (True, False)
    assert [request.body for request in first.items + rest.items] == ["c", "b", "a"]


def test_waits(client, endpoint):
    send(client, endpoint, {"n": 1}, {"n": 2}, {"n": 3})
    second = sdk.match_all(sdk.match_method("post"), sdk.match_body_path("n", 2))
    assert client.requests.wait_for(endpoint.slug, match=second).json() == {"n": 2}
    odd = client.requests.wait_for_all(endpoint.slug, count=2, match=lambda r: r.json()["n"] % 2)
    assert [request.json()["n"] for request in odd] == [1, 3]
    with pytest.raises(sdk.TimeoutError) as caught:
        client.requests.wait_for(endpoint.slug, match=sdk.match_method("PUT"), timeout=50)
    assert caught.value.timeout_ms == 50


def test_search_count_and_clear(client, endpoint):
    send(client, endpoint, "a needle here", "only hay")
    found = client.requests.search(slug=endpoint.slug, q="needle", from_="1h")
    assert [request.body for request in found] == ["a needle here"]
    assert client.requests.count(slug=endpoint.slug) == 2
    client.requests.clear(endpoint.slug, before="1h")
    assert len(client.requests.list(endpoint.slug)) == 2
    client.requests.clear(endpoint.slug)
    assert client.requests.list(endpoint.slug) == []


def test_replay_and_capture_during(client, endpoint):
    send(client, endpoint, b"\xff\xfe\x00")
    original = client.requests.wait_for(endpoint.slug)
    [copy] = sdk.capture_during(client, lambda to: client.requests.replay(original.id, to.url))
    assert copy.body_raw == original.body_raw == "//4A"


def test_subscribe(client, endpoint):
    received = threading.Event()

    def send_until_received():
        while not received.wait(0.05):
            send(client, endpoint, "live")

    sender = threading.Thread(target=send_until_received)
    stream = client.requests.subscribe(endpoint.slug, timeout="30s")
    sender.start()
    try:
        assert next(stream).body == "live"
    finally:
        received.set()
        sender.join()
        stream.close()


def test_usage_and_a_wrong_key(client):
    usage = client.usage()
    assert usage.remaining == usage.limit - usage.used
    with sdk.WebhooksCC("whcc_wrong") as stranger, pytest.raises(sdk.UnauthorizedError):
        stranger.usage()
