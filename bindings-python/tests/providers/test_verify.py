import inspect
import json
from datetime import datetime, timedelta, timezone
from email.message import Message
from pathlib import Path

import pytest
from django.http.request import HttpHeaders
from starlette.datastructures import URL, FormData, Headers
from werkzeug.datastructures import EnvironHeaders

import webhooks_cc
from webhooks_cc import (
    TEMPLATE_METADATA,
    VERIFY_PROVIDERS,
    Request,
    Verifier,
    build_request,
    check_signature,
    verify,
    verify_signature,
)

TARGET = "https://shop.example/hooks"
SECRET = "00112233445566778899aabbccddeeff"
KEYS = json.loads((Path(__file__).parents[3] / "conformance/vectors/test-keys.json").read_text())


def build(provider="stripe", **options):
    private_key = KEYS.get(provider, {}).get("privateKey")
    return build_request(
        TARGET, provider=provider, secret=SECRET, private_key=private_key, **options
    )


def environ(headers):
    return {"HTTP_" + name.upper().replace("-", "_"): value for name, value in headers.items()}


def message(headers):
    parsed = Message()
    for name, value in headers.items():
        parsed[name.title()] = value
    return parsed


@pytest.mark.parametrize(
    "convert",
    [
        Headers,
        lambda headers: Headers(headers).raw,
        lambda headers: EnvironHeaders(environ(headers)),
        lambda headers: HttpHeaders(environ(headers)),
        message,
        lambda headers: {name.upper(): ["junk", value] for name, value in headers.items()},
        lambda headers: iter(headers.items()),
    ],
    ids=["starlette", "asgi", "flask", "django", "http.server", "lists", "iterator"],
)
def test_each_frameworks_headers(convert):
    built = build()
    assert verify_signature(
        "stripe", body=built.body, headers=convert(built.headers), secret=SECRET
    )


@pytest.mark.parametrize(
    "headers", [None, {}, {"stripe-signature": 7}, {7: None}, {"stripe-signature": "\ud800"}]
)
def test_odd_headers_are_invalid(headers):
    assert verify_signature("stripe", body="", headers=headers, secret=SECRET) is False


def test_headers_of_the_wrong_shape_are_a_mistake():
    with pytest.raises(TypeError, match="pairs"):
        verify_signature("stripe", body="", headers="t=1,v1=00", secret=SECRET)


def test_each_kind_of_body():
    text = '{"t":"😊é\ufffd"}'
    headers = build(body=text).headers
    raw = text.encode()
    for body in (text, raw, bytearray(raw), memoryview(raw), text.replace("\ufffd", "\ud800")):
        assert verify_signature("stripe", body=body, headers=headers, secret=SECRET)


@pytest.mark.parametrize("body", [{"id": 1}, [1], object()])
def test_a_parsed_body_asks_for_the_raw_bytes(body):
    with pytest.raises(ValueError, match="raw bytes"):
        verify_signature("stripe", body=body, headers=build().headers, secret=SECRET)


def test_twilio_takes_starlettes_form_and_url():
    built = build("twilio", body="a=1&a=2")
    form = FormData([("a", "2"), ("a", "1")])
    assert verify_signature(
        "twilio", body=form, headers=built.headers, secret=SECRET, url=URL(TARGET)
    )


@pytest.mark.parametrize("provider", VERIFY_PROVIDERS)
def test_the_function_of_each_provider(provider):
    name = {"lemonsqueezy": "lemon_squeezy", "standard-webhooks": "standard_webhook"}.get(
        provider, provider
    )
    function = getattr(verify, f"verify_{name.replace('-', '_')}_signature")
    built = build(provider)
    signature = built.headers.get(TEMPLATE_METADATA[provider].signature_header)
    known = {
        "body": built.body,
        "headers": built.headers,
        "url": TARGET,
        "method": "POST",
        "signature_header": signature,
        "token_header": signature,
        "timestamp": built.headers.get("x-hubspot-request-timestamp"),
    }
    parameters = inspect.signature(function).parameters.values()
    *leading, _ = (one.name for one in parameters if one.default is one.empty)
    arguments = [known[name] for name in leading]
    options = (
        {"fetch_certificate": lambda _: KEYS["paypal"]["certificate"]}
        if provider == "paypal"
        else {}
    )
    assert function(*arguments, KEYS.get(provider, {}).get("publicKey", SECRET), **options) is True
    assert function(*arguments, "ff" * 32, **options) is False

    request = Request(headers=built.headers, body=built.body)
    assert webhooks_cc.detect_webhook_info(request).provider == provider
    assert getattr(webhooks_cc, f"is_{name.replace('-', '_').removesuffix('_webhook')}_webhook")(
        request
    )


def test_a_check_says_why_and_is_false():
    signed = datetime(2024, 1, 1, tzinfo=timezone.utc)
    built = build(timestamp=signed.timestamp())
    request = {"body": built.body, "headers": built.headers, "secret": SECRET}
    check = check_signature("stripe", **request, now=signed + timedelta(minutes=7))
    assert not check
    assert (check.reason, check.age_seconds) == ("too_old", 420)
    assert check_signature("stripe", **request, now=signed)
    assert check_signature("stripe", **request, ignore_age=True).valid
    with pytest.raises(ValueError, match="tolerance"):
        check_signature("stripe", **request, tolerance_seconds=float("nan"))


def test_a_verifier_takes_several_secrets():
    built = build()
    assert Verifier("stripe", ["old", SECRET]).verify(built.body, built.headers)
    assert Verifier("stripe", "old").check(built.body, built.headers).reason == "mismatch"
    assert SECRET not in repr(Verifier("stripe", SECRET)) + repr(build("telegram"))
    with pytest.raises(ValueError, match="secret"):
        Verifier("stripe", [SECRET, None])


@pytest.mark.parametrize(
    ("thrown", "raised"), [(OSError, RuntimeError), (KeyboardInterrupt, KeyboardInterrupt)]
)
def test_a_fetchers_exception_is_kept(thrown, raised):
    def fetch(_):
        raise thrown

    built = build("paypal")
    with pytest.raises(raised) as caught:
        verify.verify_paypal_signature(built.body, built.headers, SECRET, fetch_certificate=fetch)
    assert isinstance(caught.value.__cause__ or caught.value, thrown)


def test_paypals_message():
    assert (
        verify.build_paypal_transmission_message(b"123456789", "a", "b", "c") == "a|b|c|3421780262"
    )


def test_a_capture_verifies_as_of_its_arrival():
    built = build(timestamp=1_700_000_000)
    request = Request(id="1", headers=built.headers, body=built.body, received_at=1_700_000_001_000)
    assert request.verify("stripe", SECRET)
    assert request.verify("stripe", "other").reason == "mismatch"


def test_an_integer_is_never_rounded():
    assert build_request(TARGET, body={"n": 2**64 - 1}).body == '{"n":18446744073709551615}'
    with pytest.raises(ValueError, match="as text"):
        build_request(TARGET, body={"n": 2**64 + 1})
