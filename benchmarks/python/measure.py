"""Prints one measurement, in milliseconds, of whichever `webhooks_cc` is installed.

Imports are inside the functions, so that `start` begins with nothing loaded.
"""

import sys
import time

FIELDS = """id endpoint_id method path headers body query_params ip size received_at content_type
body_raw signature_verified signature_error signing_provider kind email extracts email_fields
reply_text"""
LINK = "https://shop.test/confirm?token=1"


def start() -> float:
    began = time.perf_counter()
    from webhooks_cc import WebhooksCC

    WebhooksCC()
    return time.perf_counter() - began


def small_call() -> float:
    from webhooks_cc import WebhooksCC

    client, calls = WebhooksCC(), 2000
    slug = client.endpoints.create().slug
    began = time.process_time()
    for _ in range(calls):
        assert client.endpoints.get(slug).slug == slug
    return (time.process_time() - began) / calls


def wait() -> float:
    """From just before the webhook is sent, at a random point of a wait, until that returns."""
    import random
    from concurrent.futures import ThreadPoolExecutor
    from http.client import HTTPConnection
    from statistics import median
    from urllib.parse import urlsplit

    from webhooks_cc import WebhooksCC

    def send_later(url: str) -> float:
        target = urlsplit(url)
        connection = HTTPConnection(target.netloc)
        connection.connect()
        time.sleep(random.uniform(0.05, 0.55))
        sent = time.perf_counter()
        connection.request("POST", target.path, b"{}")
        connection.getresponse()
        connection.close()
        return sent

    client, delays = WebhooksCC(), []
    with ThreadPoolExecutor() as sender:
        for _ in range(5):
            endpoint = client.endpoints.create()
            sent = sender.submit(send_later, endpoint.url)
            client.requests.wait_for(endpoint.slug)
            delays.append(time.perf_counter() - sent.result())
    return median(delays)


def page(fields: str = "id") -> float:
    import json
    from operator import attrgetter
    from statistics import median

    from webhooks_cc import WebhooksCC

    client, read, times = WebhooksCC(), attrgetter(*fields.split()), []
    slug = client.endpoints.create().slug
    body = json.dumps({f"field_{n:02}": f"value {n:02} of the order's line" for n in range(24)})
    for _ in range(1000):
        client.endpoints.send(slug, body=body.ljust(1024))
    for _ in range(15):
        began = time.perf_counter()
        requests = client.requests.list(slug, limit=1000)
        for request in requests if fields == FIELDS else requests[:1]:
            read(request)
        assert len(requests) == 1000
        del requests
        times.append(time.perf_counter() - began)
    client.endpoints.delete(slug)
    return median(times)


def page_read() -> float:
    return page(FIELDS)


def send_mail(address: str) -> float:
    """Sends a mail of 20 KB, and returns when its `DATA` began."""
    import os
    import smtplib

    row = '<tr><td>Item 1042<td>$12.99<td><a href="https://shop.test/items/1042">View</a>\n'
    action = f'<p>Your code<h1>482 913</h1><a href="{LINK}">Confirm</a>'
    with smtplib.SMTP("127.0.0.1", int(os.environ["SMTP_PORT"]), "localhost") as mailer:
        mailer.mail("shop@shop.test")
        mailer.rcpt(address)
        began = time.perf_counter()
        mailer.data(f"Content-Type: text/html\n\n{row * (20480 // len(row))}{action}")
    return began


def mail_wait() -> float:
    import random
    from concurrent.futures import ThreadPoolExecutor
    from statistics import median

    from webhooks_cc import WebhooksCC, extract_code, extract_link

    def send_later(address: str) -> float:
        time.sleep(random.uniform(0.05, 1.05))
        return send_mail(address)

    client, delays = WebhooksCC(), []
    with ThreadPoolExecutor() as sender:
        for _ in range(5):
            endpoint = client.endpoints.create()
            sent = sender.submit(send_later, client.emails.address(endpoint))
            mail = client.emails.wait_for(endpoint.slug)
            assert (extract_code(mail), extract_link(mail)) == ("482913", LINK)
            delays.append(time.perf_counter() - sent.result())
    return median(delays)


def mail_read() -> float:
    """The published package cannot extract. It reads what the server has extracted."""
    from webhooks_cc import WebhooksCC, extract_code, extract_link

    client, calls = WebhooksCC(), 200
    endpoint = client.endpoints.create()
    send_mail(client.emails.address(endpoint))
    mail_id = client.emails.wait_for(endpoint.slug).id
    began = time.perf_counter()
    for _ in range(calls):
        mail = client.emails.get(mail_id)
        assert (extract_code(mail), extract_link(mail)) == ("482913", LINK)
    return (time.perf_counter() - began) / calls


print(1000 * globals()[sys.argv[1]]())
