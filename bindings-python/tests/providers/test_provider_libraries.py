"""The providers' own libraries accept what we sign, and we accept what they sign."""

import json
import time
from datetime import datetime, timezone
from urllib.parse import parse_qsl

import pytest
import stripe
from slack_sdk.signature import SignatureVerifier
from standardwebhooks import Webhook
from twilio.request_validator import RequestValidator
from werkzeug.datastructures import MultiDict

from webhooks_cc import TEMPLATE_METADATA, build_request, verify

URL = "https://shop.example/hooks?n=D'Arcy+Lee&c=a%3Ab"
SECRET = "whsec_c2VjcmV0IGZvciB0ZXN0cyBvbmx5"
BODY = '{"t":"😊é"}'


def each_template(provider):
    return pytest.mark.parametrize("template", TEMPLATE_METADATA[provider].templates)


def build(provider, url=URL, **options):
    return build_request(url, provider=provider, secret=SECRET, **options)


@each_template("stripe")
def test_stripe_accepts_ours(template):
    built = build("stripe", template=template)
    event = stripe.Webhook.construct_event(built.body, built.headers["stripe-signature"], SECRET)
    assert event.type == template


def test_we_accept_stripes():
    header = stripe.WebhookSignature.generate_signature_header(BODY, SECRET)
    assert verify.verify_stripe_signature(BODY, header, SECRET)
    assert not verify.verify_stripe_signature(BODY + " ", header, SECRET)


@each_template("slack")
def test_slack_accepts_ours(template):
    built = build("slack", template=template)
    assert SignatureVerifier(SECRET).is_valid_request(built.body, built.headers)


def test_we_accept_slacks():
    now = str(int(time.time()))
    signature = SignatureVerifier(SECRET).generate_signature(timestamp=now, body=BODY)
    headers = {"X-Slack-Signature": signature, "X-Slack-Request-Timestamp": now}
    assert verify.verify_slack_signature(BODY, headers, SECRET)


@pytest.mark.parametrize("provider", ["standard-webhooks", "clerk", "gitlab"])
def test_standard_webhooks_both_ways(provider):
    built = build(provider, body=BODY)
    assert Webhook(SECRET).verify(built.body, built.headers) == json.loads(BODY)

    now = datetime.now(timezone.utc)
    headers = {
        "webhook-id": "msg_1",
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(SECRET).sign("msg_1", now, BODY),
    }
    assert verify.verify_signature(provider, body=BODY, headers=headers, secret=SECRET)


@pytest.mark.parametrize("body", [None, "b=2&a=%F0%9F%98%8A&b=1&b=2&empty="])
def test_twilio_forms_both_ways(body):
    built = build("twilio", body=body)
    form = MultiDict(parse_qsl(built.body, keep_blank_values=True))
    assert RequestValidator(SECRET).validate(URL, form, built.headers["x-twilio-signature"])

    theirs = RequestValidator(SECRET).compute_signature(URL, form)
    for url in (URL, URL.replace(".example", ".example:443")):
        assert verify.verify_twilio_signature(url, built.body, theirs, SECRET)
        assert verify.verify_twilio_signature(url, form, theirs, SECRET)


def test_twilio_json_both_ways():
    twilio = RequestValidator(SECRET)
    url = f"{URL}&bodySHA256={twilio.compute_hash(BODY)}"
    built = build("twilio", url, body=BODY)
    assert twilio.validate(url, built.body, built.headers["x-twilio-signature"])
    assert verify.verify_twilio_signature(url, BODY, twilio.compute_signature(url, {}), SECRET)
    assert not verify.verify_twilio_signature(url, "", twilio.compute_signature(url, {}), SECRET)
