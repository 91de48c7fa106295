"""Each destination and forwarding method, and the verifiers on what the server delivers."""

import queue
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import webhooks_cc as sdk

PAID = {"field": "body_path", "path": "type", "op": "eq", "value": "paid"}


@pytest.fixture
def receiver():
    """A server on loopback. Its `next()` gives the body and the headers of a delivery."""
    arrivals = queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            arrivals.put((self.rfile.read(int(self.headers["content-length"])), dict(self.headers)))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"thanks")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/hooks"
        server.next = lambda: arrivals.get(timeout=60)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_create_get_update_list_reorder_and_delete(client, endpoint, receiver):
    destinations, slug = client.destinations, endpoint.slug
    first = destinations.create(
        slug,
        url=receiver.url,
        name="shop",
        filter={"conditions": [PAID]},
        sent_field="created",
        headers=[{"name": "X-Key", "value": "0123456789"}],
        retry_seconds=0,
    )
    assert (first.name, first.format, first.retry_seconds) == ("shop", "auto", 0)
    assert (first.filter.logic, first.filter.conditions) == ("and", [PAID])
    assert first.headers == [sdk.DestinationHeader(name="X-Key", value="••••6789")]
    assert destinations.get(slug, first.id) == first

    kept = [{"name": "X-Key", "value": None}]
    changed = destinations.update(slug, first.id, name=None, sent_field=None, headers=kept)
    assert (changed.name, changed.sent_field) == (None, None)
    assert (changed.filter, changed.headers) == (first.filter, first.headers)

    second = destinations.create(slug, url=receiver.url, filter=first.filter)
    order = [second.id, first.id]
    assert [each.id for each in destinations.reorder(slug, order)] == order
    destinations.delete(slug, second.id)
    [left] = destinations.list(slug, summary=True)
    assert (left.position, left.summary.pending, left.summary.last_24h.skipped) == (0, 0, 0)
    with pytest.raises(sdk.NotFoundError):
        destinations.get(slug, second.id)


def test_preview(client, endpoint, receiver):
    client.endpoints.send(endpoint.slug, body={"type": "paid"})
    draft = {"url": receiver.url, "format": "template", "body_template": ["{{json.type}}"]}
    preview = client.destinations.preview(endpoint.slug, destination=draft)
    assert (preview.takes_kind, preview.filter_passes) == (True, True)
    assert (preview.request.sample, preview.delivery.body) == (False, '["paid"]')


@pytest.mark.parametrize("format", ["as_received", "json", "template"])
def test_deliveries_verify_with_the_current_secret(client, endpoint, receiver, format):
    destinations, slug = client.destinations, endpoint.slug
    template = "{{json}}" if format == "template" else None
    made = destinations.create(slug, url=receiver.url, format=format, body_template=template)
    old = destinations.secret(slug, made.id)
    new = destinations.rotate_secret(slug, made.id)
    client.endpoints.send(slug, body={"name": "Zoë"})
    body, headers = receiver.next()
    if format == "as_received":
        verify = sdk.verify_relayed_request
        assert verify(body, headers, new).endpoint == slug
    elif format == "json":
        verify = sdk.verify_forwarded_request
        assert verify(body, headers, new)["data"]["endpoint"]["slug"] == slug
    else:
        verify = sdk.verify_forwarded_json
        assert verify(body, headers, new) == {"name": "Zoë"}
    with pytest.raises(sdk.WebhookVerificationError):
        verify(body, headers, old)


def test_a_test_sends_a_sample_mail(client, endpoint, receiver):
    made = client.destinations.create(endpoint.slug, url=receiver.url)
    result = client.destinations.test(endpoint.slug, made.id, kind="email")
    assert (result.delivered, result.status, result.excerpt) == (True, 200, "thanks")
    assert (result.format, result.request.kind, result.request.sample) == ("json", "email", True)
    secret = client.destinations.secret(endpoint.slug, made.id)
    event = sdk.verify_forwarded_email(*receiver.next(), secret)
    assert event["data"]["address"] == endpoint.email_address


def test_the_forwarding_url_and_its_secret(client, endpoint, receiver):
    updated = client.endpoints.update(endpoint.slug, forward_url=receiver.url, forward_enabled=True)
    assert (updated.forward_url, updated.forward_enabled) == (receiver.url, True)
    old = client.forwarding.secret(endpoint.slug)
    new = client.forwarding.rotate_secret(endpoint.slug)
    assert old != new == client.forwarding.secret(endpoint.slug)
    client.endpoints.send(endpoint.slug, body="ping")
    assert sdk.verify_relayed_request(*receiver.next(), new).attempt == 1
