import base64
import json
from pathlib import Path

import pytest

from webhooks_cc import WebhookVerificationError, build_request, verify, verify_signature


def load(name):
    path = Path(__file__).parents[3] / "conformance" / "vectors" / f"{name}.json"
    return json.loads(path.read_text(encoding="utf-8"))


DIFFERENCES = load("provider-differences")
CERTIFICATES = load("verify")["certificates"]


def each(name):
    return pytest.mark.parametrize("case", load(name)["vectors"], ids=lambda case: case["name"])


def take_body(fields):
    if "body_base64" in fields:
        return base64.b64decode(fields.pop("body_base64"))
    return next(
        (fields.pop(key) for key in ("body", "body_json", "body_form") if key in fields), None
    )


def outcome(key, run):
    try:
        return {key: run()}
    except WebhookVerificationError as error:
        return {"code": error.code}
    except (ValueError, RuntimeError) as error:
        assert isinstance(error, RuntimeError) == (error.code == "certificate_unavailable")  # noqa: PT017
        return {"error": error.code}


@each("signing")
def test_signing(case):
    options, expected = dict(case["input"]), dict(case["expected"])
    body = take_body(options)
    result = outcome("built", lambda: build_request(**options, body=body))
    if "error" in expected:
        assert result == expected
        return
    built = result["built"]
    headers = expected["headers"] | (
        DIFFERENCES["signing"][case["name"]] if "differs" in case else {}
    )
    headers |= {name: built.headers[name] for name in expected.get("generated_headers", [])}
    assert built.headers == {name: value for name, value in headers.items() if value is not None}
    assert (built.method, built.url) == (expected["method"], options["url"])
    if expected.get("sample_body"):
        assert len(built.body) > 20
    else:
        assert built.body == take_body(expected)


@each("verify")
def test_verifying(case):
    options, expected = dict(case["input"]), dict(case["expected"])
    body, certificate, asked = take_body(options), options.pop("certificate", None), []

    def fetch(url):
        asked.append(url)
        return CERTIFICATES[certificate]

    def run(**age):
        return outcome(
            "valid", lambda: verify_signature(**options, **age, body=body, fetch_certificate=fetch)
        )

    if case.get("differs") == "replay-window":
        assert run() == run(tolerance_seconds=None) == {"valid": False}
    elif "differs" in case:
        expected = DIFFERENCES["verify"][case["name"]]
    url = expected.pop("certificate_url", None)
    assert run(ignore_age=options["provider"] != "hubspot") == expected
    assert asked == ([url] if url else [])


@each("forwarding")
def test_forwarding(case):
    options = dict(case["input"])
    function, body = getattr(verify, options.pop("function")), take_body(options)

    def run():
        result = function(body, **options)
        if isinstance(result, verify.RelayedRequestInfo):
            return {name: getattr(result, name) for name in case["expected"]["result"]}
        return result

    assert outcome("result", run) == case["expected"]
