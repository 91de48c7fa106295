"""What the published package lacks; official/test_forwarding.py has the rest."""

import pytest
from standardwebhooks import Webhook

from webhooks_cc import validate_destination_input


def test_standardwebhooks_accepts_deliveries_and_redeliveries(client, endpoint):
    target, forwarding = client.endpoints.create(), client.forwarding
    forwarding.configure(endpoint.slug, url=target.url, enabled=True, format="json")
    client.endpoints.send(endpoint.slug, body="größe 🌋")
    [entry] = forwarding.deliveries(endpoint.slug)
    again = forwarding.redeliver(entry.request_id)
    assert [each.id for each in forwarding.request_deliveries(entry.request_id)] == [
        again.id,
        entry.id,
    ]
    assert forwarding.summary(endpoint.slug).total == 2

    verifier = Webhook(forwarding.secret(endpoint.slug))
    for delivery in client.requests.wait_for_all(target.slug, count=2):
        assert verifier.verify(delivery.body, delivery.headers)["data"]["body"] == "größe 🌋"


def test_standardwebhooks_accepts_a_forwarded_mail(client, endpoint):
    target = client.endpoints.create()
    made = client.destinations.create(endpoint.slug, url=target.url)
    sent = client.emails.send_test(endpoint.slug)
    delivery = client.requests.wait_for(target.slug)
    verifier = Webhook(client.destinations.secret(endpoint.slug, made.id))
    assert verifier.verify(delivery.body, delivery.headers)["data"]["id"] == sent.request_id


def test_mistakes_are_named_before_anything_is_sent(client, endpoint):
    with pytest.raises(ValueError, match="retrySeconds"):
        validate_destination_input({"retrySeconds": 5})
    with pytest.raises(ValueError, match="needs a url"):
        client.destinations.create(endpoint.slug, name="nowhere")
    with pytest.raises(ValueError, match='Unknown option "keep_odrer"'):
        client.destinations.preview(endpoint.slug, destination={"keep_odrer": True})


@pytest.mark.parametrize("template", ['{"a": "{{method}}"}', b'{"a": "{{method}}"}'])
def test_a_body_template_may_be_json_text(client, endpoint, template):
    made = client.destinations.create(
        endpoint.slug, url=endpoint.url, format="template", body_template=template
    )
    assert made.body_template == {"a": "{{method}}"}
