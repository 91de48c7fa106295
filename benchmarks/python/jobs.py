"""Jobs for whichever `webhooks_cc` is installed. For each name on stdin, it prints one round."""

import os
import random
import smtplib
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from operator import attrgetter

from measure import LARGE, SIZES, SMALL, Round, timed

import webhooks_cc as whk

FIELDS = """id endpoint_id method path headers body query_params ip size received_at content_type
body_raw signature_verified signature_error signing_provider kind email extracts email_fields
reply_text"""
LINK = "https://shop.test/confirm?token=1"
STRIPE = {"provider": "stripe", "secret": "whsec_00112233445566778899aabbccddeeff"}
START = """from time import perf_counter
began = perf_counter()
from webhooks_cc import WebhooksCC
WebhooksCC()
print(perf_counter() - began)"""

client = whk.WebhooksCC()
build = partial(client.build_request, "https://shop.example/hooks", **STRIPE)


def capture(size: str) -> whk.Request:
    return client.requests.list(SIZES[size], limit=1)[0]


def start() -> Round:
    return lambda: float(subprocess.check_output([sys.executable, "-I", "-c", START]))


def small_call() -> Round:
    return timed(lambda: client.endpoints.get(SMALL).slug, time.process_time)


def page(size: str) -> Round:
    return timed(lambda: client.requests.list(SIZES[size], limit=1000)[0].id)


def page_read(size: str) -> Round:
    read = attrgetter(*FIELDS.split())
    return timed(lambda: all(map(read, client.requests.list(SIZES[size], limit=1000))))


def search() -> Round:
    return timed(lambda: client.requests.search(slug=SMALL, q="order_9")[0].id)


def send(size: str) -> Round:
    body, sink = capture(size).body, os.environ["BENCH_SINK"]
    return timed(lambda: client.send_to(sink, body=body, **STRIPE).is_success)


def verify(size: str) -> Round:
    built = build(body=capture(size).body)
    body, headers, secret = built.body.encode(), built.headers, STRIPE["secret"]
    return timed(lambda: whk.verify_signature("stripe", body=body, headers=headers, secret=secret))


def build_text(size: str) -> Round:
    return timed(partial(build, body=capture(size).body))


def build_dict(size: str) -> Round:
    return timed(partial(build, body=capture(size).json()))


def build_sample() -> Round:
    return timed(build)


def match(size: str) -> Round:
    parts = whk.match_path("/ord*"), whk.match_body_path("type", "order.paid")
    return timed(partial(whk.match_all(whk.match_method("POST"), *parts), capture(size)))


def match_header() -> Round:
    return timed(partial(whk.match_header("content-type"), capture("1 KB")))


def backlog() -> Round:
    oldest = whk.match_body_path("id", "order_0")
    return timed(lambda: client.requests.wait_for(LARGE, match=oldest, since=1).id)


def arrival(
    poll_seconds: float,
    deliver: Callable[[whk.Endpoint], float],
    receive: Callable[[str], object],
) -> Round:
    """From the moment that `deliver` returns, at a random point of a poll, to the wait's end."""

    def deliver_later(endpoint: whk.Endpoint) -> float:
        time.sleep(0.05 + random.uniform(0, poll_seconds))
        return deliver(endpoint)

    def one_round() -> float:
        endpoint = client.endpoints.create()
        with ThreadPoolExecutor() as sender:
            sent = sender.submit(deliver_later, endpoint)
            assert receive(endpoint.slug)
            return time.perf_counter() - sent.result()

    return one_round


def wait() -> Round:
    def deliver(endpoint: whk.Endpoint) -> float:
        began = time.perf_counter()
        client.send_to(endpoint.url, body="{}")
        return began

    return arrival(0.5, deliver, client.requests.wait_for)


def has_extracts(mail: whk.Request) -> bool:
    """The published package cannot extract. It reads what the server has extracted."""
    return (whk.extract_code(mail), whk.extract_link(mail)) == ("482913", LINK)


def mail_wait() -> Round:
    html = client.emails.get(os.environ["BENCH_MAIL"]).email.html

    def deliver(endpoint: whk.Endpoint) -> float:
        with smtplib.SMTP("127.0.0.1", int(os.environ["BENCH_SMTP_PORT"]), "localhost") as mailer:
            mailer.mail("shop@shop.test")
            mailer.rcpt(client.emails.address(endpoint))
            began = time.perf_counter()
            mailer.data(f"Content-Type: text/html\n\n{html}")
        return began

    return arrival(1, deliver, lambda slug: has_extracts(client.emails.wait_for(slug)))


def mail_read() -> Round:
    return timed(lambda: has_extracts(client.emails.get(os.environ["BENCH_MAIL"])))


@cache
def prepared(line: str) -> Round:
    name, *size = line.strip().split(maxsplit=1)
    return globals()[name](*size)


for line in sys.stdin:
    print(prepared(line)(), flush=True)
