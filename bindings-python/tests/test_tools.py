"""Matchers, and the tools that need no network."""

import asyncio
import json
import re
import runpy
from pathlib import Path

import jsonschema
import pydantic
import pytest

import webhooks_cc as whk
from webhooks_cc import Request


def vectors(name):
    path = Path(__file__).parents[2] / f"conformance/vectors/{name}.json"
    return json.loads(path.read_text("utf-8"))["vectors"]


def capture(**members):
    return Request.from_dict({"id": "r1", "method": "POST", **members})


def build(spec):
    arguments = dict(spec)
    factory = getattr(whk, f"match_{arguments.pop('type')}")
    if "matchers" in arguments:
        return factory(*map(build, arguments["matchers"]))
    for key, value in list(arguments.items()):
        if spec["type"] == "email" and isinstance(value, dict):
            arguments[key] = re.compile(value["regex"], re.I if value.get("ignore_case") else 0)
    return factory(**{"from_" if key == "from" else key: it for key, it in arguments.items()})


def test_the_matcher_vectors():
    for vector in vectors("matchers"):
        matcher, request = build(vector["input"]["matcher"]), vector["input"]["request"]
        assert matcher(Request.from_dict(request)) is vector["expected"]["matches"], vector


def test_the_duration_vectors():
    for vector in vectors("durations"):
        if "error" in vector["expected"]:
            with pytest.raises(ValueError, match="duration"):
                whk.parse_duration(vector["input"]["value"])
        else:
            assert whk.parse_duration(vector["input"]["value"]) == vector["expected"]["ms"], vector


def test_a_pattern_keeps_its_flags_or_says_why_it_cannot_be_used():
    mail = capture(kind="email", email={"subject": "a\nB"})
    assert whk.match_email(subject=re.compile(r"a . b \Z", re.I | re.S | re.X))(mail)
    assert not whk.match_email(subject=re.compile("a.B"))(mail)
    with pytest.raises(ValueError, match="look-around"):
        whk.match_email(subject=re.compile("(?=a)"))


def test_functions_mix_with_built_in_matchers_in_a_wait(client, endpoint):
    client.endpoints.send(endpoint.slug, method="PUT", body="not JSON")
    for number in (1, 2):
        client.endpoints.send(endpoint.slug, body={"n": number})
    second = whk.match_all(whk.match_method("POST"), lambda it: it.json()["n"] == 2)
    either = whk.match_any(whk.match_method("GET"), second)
    for matcher in (second, either, whk.match_all(either, second)):
        assert client.requests.wait_for(endpoint.slug, match=matcher).json() == {"n": 2}

    never = whk.match_all(whk.match_header("x-gone"), lambda _: True)
    with pytest.raises(whk.TimeoutError, match='header "x-gone"'):
        client.requests.wait_for(endpoint.slug, match=never, timeout="2s")
    with pytest.raises(TypeError, match="must be a function"):
        whk.match_all(second, "POST")


def test_async_functions_mix_too(server, client, endpoint):
    async def is_second(request):
        return request.body == "2"

    async def wait(matcher):
        async with whk.AsyncWebhooksCC(server.api_key) as awaited:
            return (await awaited.requests.wait_for(endpoint.slug, match=matcher)).body

    for body in "12":
        client.endpoints.send(endpoint.slug, body=body)
    assert asyncio.run(wait(whk.match_all(is_second, whk.match_method("POST"), is_second))) == "2"
    assert asyncio.run(wait(whk.match_any(is_second, whk.match_method("GET")))) == "2"


@pytest.mark.parametrize("vector", vectors("payload-samples"), ids=lambda it: it["root"])
@pytest.mark.filterwarnings("error")
def test_generated_schemas_load_and_fit_their_samples(vector, tmp_path):
    def generate(language):
        return whk.generate_payload_schema(vector["samples"], format=language, name=vector["name"])

    (tmp_path / "models.py").write_text(generate("pydantic"), "utf-8")
    model = runpy.run_path(str(tmp_path / "models.py"))[vector["root"]]
    schema = json.loads(generate("json-schema"))
    for sample in vector["samples"]:
        jsonschema.validate(sample, schema)
        assert model.model_validate(sample).model_dump(by_alias=True, exclude_unset=True) == sample
    for sample in vector["refused"]:
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(sample, schema)
        with pytest.raises(pydantic.ValidationError):
            model.model_validate(sample)


def test_captures_are_compared_and_exported(client, endpoint):
    for number in (1, 2):
        client.endpoints.send(endpoint.slug, body={"n": number})
    first, second = client.requests.wait_for_all(endpoint.slug, count=2)
    assert whk.diff_requests(first, second).differences.body.changed["n"].right == 2
    assert whk.assert_request(first, {"body_json": {"n": 1}}).pass_
    with pytest.raises(AssertionError, match="body n: expected 1, found 2"):
        whk.assert_request(second, {"body_json": {"n": 1}}, throw_on_failure=True)
    assert whk.to_curl(first, endpoint.url) in client.requests.export(endpoint.slug, format="curl")


def test_spacing_escapes_and_repeated_keys_change_no_diff_or_schema():
    plain = {"body": '{"a":[1,{"b":"x"}],"c":2}'}
    spelled = {"body": '\ufeff { "c": 1, "\\u0061": [ 1.0, {"b": "\\u0078"} ], "c": 2 }\n'}
    assert whk.diff_requests(plain, spelled).matches
    schema = whk.generate_request_schema([{"body": '{"c":1,"c":2}'}, {"body": "{}"}])
    assert "c?: number" in schema.code


def test_mail_is_read_without_a_server():
    html = '<p>Code</p><p>482 913</p><a href="https://a.test/?a=1&amp;b=2">Confirm</a>'
    mail = capture(kind="email", email={"subject": "Order 7", "html": html})
    assert whk.extract_code(mail) == "482913"
    assert whk.extract_link(mail, action_only=True) == "https://a.test/?a=1&b=2"
    field = whk.EmailField(name="order", from_="subject", pattern=r"\d+")
    assert whk.extract_email_fields(mail, [field]) == {"order": "7"}
    with pytest.raises(ValueError, match="not an email"):
        whk.extract_code(capture())
