"""What the published package lacks, beside the libraries that do it."""

import json
import os

import deepdiff
import genson
import html2text
import jinja2
from measure import SIZES, compare, timed

import webhooks_cc as whk

TEMPLATE = "{{ json.id }} is {{ json.type | upper }}, sent by {{ method }}"
client = whk.WebhooksCC()


def with_genson(requests: list[whk.Request]) -> str:
    builder = genson.SchemaBuilder()
    for request in requests:
        builder.add_object(json.loads(request.body))
    return builder.to_json()


def on_captures(size: str, requests: list[whk.Request]) -> None:
    left, right = requests[:2]
    compare(
        f"compare two captures of {size}",
        "deepdiff",
        2,
        timed(lambda: whk.diff_requests(left, right).differences.body.diff),
        timed(lambda: deepdiff.DeepDiff(json.loads(left.body), json.loads(right.body))),
    )
    compare(
        f"a schema from 10 captures of {size}",
        "genson",
        2,
        timed(lambda: whk.generate_request_schema(requests, format="json-schema").code),
        timed(lambda: with_genson(requests)),
    )
    values, jinja = {"json": left.json(), "method": left.method}, jinja2.Environment()
    compare(
        f"fill in a new template from {size}",
        "Jinja2",
        1,
        timed(lambda: whk.render_template(TEMPLATE, values)),
        timed(lambda: jinja.from_string(TEMPLATE).render(values)),
    )


for size, slug in SIZES.items():
    on_captures(size, client.requests.list(slug, limit=10))

html = client.emails.get(os.environ["BENCH_MAIL"]).email.html
ours, peer = timed(lambda: whk.html_to_text(html)), timed(lambda: html2text.html2text(html))
compare("the text of a 20 KB mail", "html2text", 2, ours, peer)
