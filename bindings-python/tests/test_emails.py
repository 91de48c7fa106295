"""What official/test_emails.py cannot cover, because the published package lacks it."""

import asyncio

import pytest

from webhooks_cc import AsyncWebhooksCC, extract_code
from webhooks_cc.aio.testing import capture_email_during


def test_a_predicate_sees_only_mail(client, endpoint):
    client.endpoints.send(endpoint.slug, body="webhook")
    for tag in "ab":
        client.emails.send_test(endpoint.slug, tag=tag)
    mail = client.emails.wait_for(endpoint.slug, match=lambda it: it.email.tag == "b")
    assert client.emails.to_json(mail)["data"]["codes"] == [extract_code(mail)]
    assert "MailboxHash" in client.emails.to_inbound(mail, "postmark").body
    with pytest.raises(ValueError, match="tag"):
        client.emails.address(endpoint, "a b")


def test_an_async_action_is_awaited(server):
    async def main():
        async with AsyncWebhooksCC(api_key=server.api_key) as client:

            async def action(address, endpoint):
                assert address == f"{endpoint.slug}+run@mailhooks.cc"
                await client.emails.send_test(endpoint.slug, tag="run")

            return await capture_email_during(client, action, tag="run")

    assert [mail.email.tag for mail in asyncio.run(main())] == ["run"]
