import copy
import dataclasses
import json
import pickle
import random
from datetime import datetime, timedelta, timezone

import pytest

import webhooks_cc as sdk
from webhooks_cc import Endpoint, Request, RetryOptions

WIRE = {
    "id": "r1",
    "endpointId": "e1",
    "method": "POST",
    "path": "/hook",
    "headers": {"Content-Type": "application/json"},
    "body": '{"n": 12345678901234567890123}',
    "receivedAt": 1700000000000,
    "email": {"from": [{"name": "Ada", "address": "ada@example.com"}]},
    "addedLater": [1, 2.5, None],
}


def test_fields_are_read_from_the_wire_form():
    request = Request.from_dict(WIRE)
    assert (request.endpoint_id, request.received_at) == ("e1", 1700000000000)
    assert request.header("content-TYPE") == "application/json"
    assert request.json() == {"n": 12345678901234567890123}
    assert str(request.email.from_[0]) == "Ada <ada@example.com>"
    assert request.raw == WIRE
    assert request.headers is request.headers


def test_missing_and_wrongly_typed_members_get_defaults():
    request = Request.from_dict({"_id": "r1", "headers": 3, "size": "9", "body": [], "email": 1})
    assert (request.id, request.path, request.ip) == ("r1", "/", "unknown")
    assert (request.headers, request.size, request.body, request.email) == ({}, 0, None, None)
    assert request.json() is None
    shared = Endpoint.from_dict({"fromTeam": {"teamId": "t", "teamName": "Ops"}})
    assert [team.team_name for team in shared.from_teams] == ["Ops"]


@pytest.mark.parametrize(
    "model", [Request.from_dict(WIRE), RetryOptions(3, backoff=timedelta(seconds=2))]
)
def test_models_are_frozen_values(model):
    assert pickle.loads(pickle.dumps(model)) == model
    assert copy.deepcopy(model) == model
    with pytest.raises(AttributeError):
        setattr(model, dataclasses.fields(model)[0].name, "other")


def test_dataclass_functions_work():
    request = Request.from_dict(WIRE)
    changed = dataclasses.replace(request, method="PUT")
    assert changed != request
    assert (changed.method, changed.raw["method"], changed.path) == ("PUT", "PUT", "/hook")
    assert dataclasses.asdict(request)["email"]["from_"][0]["name"] == "Ada"


def test_a_misspelt_field_is_refused():
    with pytest.raises(TypeError, match="max_attemps"):
        RetryOptions(max_attemps=2)


def test_any_json_survives_the_round_trip():
    rng = random.Random(7)
    scalars = [None, True, False, 0, -1, 2**63, 1.5, 1e300, "", 'a"\\\n\x00', "é😊"]

    def value(depth):
        children = range(rng.randrange(4) if depth else 0)
        match rng.randrange(3):
            case 0:
                return [value(depth - 1) for _ in children]
            case 1:
                return {rng.choice(scalars[-3:]): value(depth - 1) for _ in children}
        return rng.choice(scalars)

    for _ in range(300):
        data = {key: value(4) for key in WIRE}
        request = Request.from_dict(data)
        assert json.dumps(request.raw) == json.dumps(data)
        assert request == Request.from_dict(data)


def test_text_with_any_escapes_is_read_exactly():
    rng = random.Random(9)
    for _ in range(1000):
        text = "".join(rng.choices('"\\\\/\b\f\n\r\t\x01bnué😊', k=rng.randrange(8)))
        assert Request.from_dict({"body": text}).body == text


def test_long_texts_in_a_list_end_where_they_should():
    rng = random.Random(10)
    for _ in range(300):
        pieces = rng.choice(['"\\x', '"xxxxxxxxé', "\\", '\\\\"', "x"])
        names = ["".join(rng.choices(pieces, k=rng.randrange(200))) for _ in range(3)]
        mail = Request.from_dict({"email": {"to": [{"name": it, "n": [1]} for it in names]}})
        assert [person.name for person in mail.email.to] == names


def test_a_value_that_contains_itself_is_refused():
    loop = {}
    loop["again"] = loop
    with pytest.raises(ValueError, match="contains itself"):
        Request.from_dict(loop)


def test_printing_shows_fields_but_no_secret(server):
    sandbox = server.sandbox()
    registration = sandbox.registration
    shown = f"{server} {sandbox} {registration} {server.client()}"
    assert sandbox.registration_id in shown
    for secret in (registration.claim_token, registration.identity_assertion, server.api_key):
        assert secret not in shown
    assert len(repr(Request(body="x" * 10_000))) < 500


def test_sandbox_values_have_the_official_types(server):
    sandbox = server.sandbox()
    assert sandbox.expires_at > datetime.now(timezone.utc)
    assert isinstance(sandbox.endpoints.create(), Endpoint)
    assert isinstance(sandbox.claim("ada@example.com"), sdk.SandboxClaim)


def test_every_exported_name_loads():
    assert all(getattr(sdk, name) is not None for name in sdk.__all__)
    with pytest.raises(AttributeError):
        _ = sdk.no_such_name


@pytest.mark.parametrize("odd_item", ["", ", 7", ", { }"])
def test_a_page_may_be_spaced_and_hold_odd_items(server, client, endpoint, odd_item):
    page = f' [ {{ "id" : "{{a}}" , "n" : {{ }} }} , {{"id": "b"}}{odd_item} ]\n'
    server.inject_fault(status=200, body=page)
    first, second, *_ = client.requests.list(endpoint.slug)
    assert (first.id, first.raw, second.raw) == ("{a}", {"id": "{a}", "n": {}}, {"id": "b"})
