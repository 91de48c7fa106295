import asyncio

import pytest

from webhooks_cc import AsyncWebhooksCC, WebhooksCCError


def test_a_template_arrives_signed(client, endpoint):
    overrides = {"data.object.amount": 7}
    client.endpoints.send_template(
        endpoint.slug, provider="stripe", secret="s", overrides=overrides
    )
    request = client.requests.wait_for(endpoint.slug)
    assert request.json()["data"]["object"]["amount"] == 7
    assert request.detected_provider == "stripe"
    assert request.verify("stripe", "s")


def test_a_response_reads_like_httpxs(client):
    mock = {"status": 418, "body": '{"tea":true}', "headers": {"X-Pot": "1"}}
    endpoint = client.endpoints.create(mock_response=mock)
    response = client.send_to(endpoint.url, body=b"\xff")
    assert (response.status_code, response.json(), response.url) == (
        418,
        {"tea": True},
        endpoint.url,
    )
    assert (response.headers["X-POT"], response.is_success, response.is_error) == ("1", False, True)
    with pytest.raises(WebhooksCCError, match="418"):
        response.raise_for_status()
    assert client.requests.wait_for(endpoint.slug).body_bytes == b"\xff"


def test_a_replay_can_be_signed_again(server, client, endpoint):
    client.send_to(endpoint.url, provider="slack", secret="old", timestamp=1.5)
    target = client.endpoints.create()

    async def replay():
        async with AsyncWebhooksCC(server.api_key) as awaited:
            assert awaited.build_request(target.url, body=[1]).body == "[1]"
            request = await awaited.requests.wait_for(endpoint.slug)
            await awaited.requests.replay(request.id, target.url, sign={"secret": "new"})

    asyncio.run(replay())
    assert client.requests.wait_for(target.slug).verify("slack", "new")
