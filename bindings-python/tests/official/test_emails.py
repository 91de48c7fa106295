"""Each email method, on mail that smtplib sends."""

import hashlib
import hmac
import json
import os
import re
import smtplib
from email.message import EmailMessage
from urllib.parse import parse_qsl

import pytest

import webhooks_cc as sdk

LINK = "https://shop.test/confirm?user=7&token=" + "a1B2" * 20


def send(to, subject="Welcome to the café", text=f"Your code is 482 913.\n\n{LINK}"):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "Shop <hi@shop.test>", to, subject
    message.set_content(text)
    message.add_attachment(b"%PDF-", maintype="application", subtype="pdf", filename="terms.pdf")
    with smtplib.SMTP("127.0.0.1", int(os.environ["SMTP_PORT"]), "localhost") as mailer:
        mailer.send_message(message)


def test_address_and_wait_for(client, endpoint):
    address = client.emails.address(endpoint, "run")
    assert address == client.emails.address(endpoint.slug, tag="run")
    assert address == sdk.email_address(endpoint.slug, "run")
    send(address)
    mail = client.emails.wait_for(endpoint.slug, tag="run", from_="HI@shop.test", to=address)
    assert sdk.is_email_request(mail)
    assert sdk.match_email(subject="café")(mail)
    assert (sdk.extract_code(mail), sdk.extract_link(mail, action_only=True)) == ("482913", LINK)
    assert mail.extracts.codes == ["482913"]
    assert str(mail.email.from_[0]) == "Shop <hi@shop.test>"
    assert [(file.filename, file.size) for file in mail.email.attachments] == [("terms.pdf", 5)]
    assert (mail.email.auth, mail.email.spam) == (None, None)
    with pytest.raises(sdk.TimeoutError):
        client.emails.wait_for(endpoint.slug, tag="other", timeout=300)


def test_list_latest_get_and_wait_for_all(client, endpoint):
    emails, slug = client.emails, endpoint.slug
    assert emails.latest(slug) is None
    send(emails.address(endpoint), "First")
    send(emails.address(endpoint, "a"), "Second")
    client.endpoints.send(slug, body="webhook")

    second, first = emails.list(slug)
    assert {mail.id for mail in emails.wait_for_all(slug, count=2)} == {first.id, second.id}
    assert emails.list(slug, subject=re.compile("^first", re.IGNORECASE)) == [first]
    assert emails.list(slug, limit=1) == [second]
    assert emails.latest(slug) == second
    assert emails.latest(slug, tag=None) == emails.get(first.id) == first
    with pytest.raises(sdk.NotFoundError):
        emails.get(client.requests.list(slug)[0].id)


def test_fields_and_reply_text(client, endpoint):
    order = sdk.EmailField(name="order", from_="subject", pattern=r"#(\d+)")
    client.endpoints.update(endpoint.slug, email_fields=[order])
    send(endpoint.email_address, "Re: Order #77", "Yes, please.\n\n> Shall we ship it?")
    mail = client.emails.wait_for(endpoint.slug)
    assert (mail.email_fields, mail.reply_text) == ({"order": "77"}, "Yes, please.")


def test_send_test_and_render(client, endpoint):
    sent = client.emails.send_test(endpoint.slug, tag="sample")
    assert sent.status == "captured"
    for format in ["json", *sdk.INBOUND_EMAIL_FORMATS]:
        rendered = client.emails.render(sent.request_id, format=format)
        assert (rendered.format, rendered.method) == (format, "POST")
        assert sdk.extract_code(client.emails.get(sent.request_id)) in rendered.body
    event = json.loads(client.emails.render(sent.request_id, format="json").body)
    assert (event["type"], event["data"]["tag"]) == ("email.received", "sample")

    signed = client.emails.render(sent.request_id, format="mailgun", mailgun_signing_key="key")
    form = dict(parse_qsl(signed.body))
    expected = hmac.new(b"key", (form["timestamp"] + form["token"]).encode(), hashlib.sha256)
    assert form["signature"] == expected.hexdigest()


def test_capture_email_during(client):
    [mail] = sdk.capture_email_during(client, lambda address, _: send(address), tag="run")
    assert (mail.email.tag, sdk.extract_code(mail)) == ("run", "482913")


def test_a_forwarded_mail_verifies(client, endpoint):
    with sdk.temporary_endpoint(client) as target:
        made = client.destinations.create(endpoint.slug, url=target.url)
        send(endpoint.email_address)
        delivery = client.requests.wait_for(target.slug)
    secret = client.destinations.secret(endpoint.slug, made.id)
    event = sdk.verify_forwarded_email(delivery.body, delivery.headers, secret)
    assert event["data"]["codes"] == ["482913"]
