"""A sign-up, tested offline from the form to the mail and back. Run it with pytest."""

import secrets
import smtplib
from email.message import EmailMessage
from urllib.parse import parse_qs, urlsplit

from webhooks_cc import Endpoint, LocalServer, WebhooksCC, extract_code, extract_link


class Shop:
    """Stands for your application. The test changes nothing in it but the mailer's port."""

    def __init__(self, smtp_port: int) -> None:
        self.smtp_port = smtp_port
        self.pending: dict[str, str] = {}

    def sign_up(self, address: str) -> None:
        code, token = f"{secrets.randbelow(10**6):06}", secrets.token_urlsafe()
        self.pending |= {code: address, token: address}
        message = EmailMessage()
        message["From"], message["To"] = "Shop <hello@shop.test>", address
        message["Subject"] = "Confirm your address"
        message.set_content(
            f"<p>Your code</p><h1>{code[:3]} {code[3:]}</h1>"
            f'<a href="https://shop.test/confirm?from=mail&amp;token={token}">Or confirm here</a>',
            subtype="html",
        )
        with smtplib.SMTP("127.0.0.1", self.smtp_port, "localhost") as mailer:
            mailer.login("any", "password")
            mailer.send_message(message)

    def confirm(self, secret: str | None) -> str | None:
        return self.pending.pop(secret or "", None)


def test_a_new_customer_confirms_by_code_or_link(
    webhooks_cc_local_server: LocalServer,
    webhooks_cc_local: WebhooksCC,
    webhooks_cc_local_endpoint: Endpoint,
) -> None:
    shop, emails = Shop(webhooks_cc_local_server.smtp_port), webhooks_cc_local.emails
    address = emails.address(webhooks_cc_local_endpoint, "customer-1")

    shop.sign_up(address)
    mail = emails.wait_for(webhooks_cc_local_endpoint.slug, tag="customer-1", timeout="10s")

    assert shop.confirm(extract_code(mail)) == address
    query = parse_qs(urlsplit(extract_link(mail) or "").query)
    assert shop.confirm(query["token"][0]) == address
