"""What Python adds to a call: its arguments, its errors and its callbacks."""

import asyncio
import builtins
import inspect
import pickle
from datetime import timedelta
from unittest import mock

import pytest

import webhooks_cc as sdk
from webhooks_cc import AsyncWebhooksCC, ClientHooks, WebhooksCC, agent, parse_duration


def test_durations_take_numbers_text_and_timedeltas():
    assert [parse_duration(each) for each in (1500, "1.5s", timedelta(seconds=1.5))] == [1500] * 3
    for bad in (True, -1, float("nan"), "soon", None):
        with pytest.raises(ValueError, match=r"duration|finite"):
            parse_duration(bad)


def test_a_bad_argument_is_named(client):
    with pytest.raises(ValueError, match="Invalid timeout"):
        client.requests.wait_for("slug", timeout="soon")
    with pytest.raises(ValueError, match="Invalid slug"):
        client.endpoints.get(None)
    with pytest.raises(TypeError, match="object cannot be sent"):
        client.endpoints.create(mock_response={"body": object()})
    with pytest.raises(ValueError, match=r"proxy=.*ca_file="):
        WebhooksCC("whcc_key", http_client=object())


def test_with_no_credential_the_constructor_says_what_to_do(server):
    with pytest.raises(ValueError, match="WHK_API_KEY"):
        WebhooksCC()


def test_a_rate_limit_carries_its_headers_through_pickling(server, client):
    headers = {"Retry-After": "7", "X-RateLimit-Limit": "60"}
    headers |= {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "99"}
    server.inject_fault(status=429, headers=headers)
    with pytest.raises(sdk.RateLimitError) as caught:
        client.usage()
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status_code, error.retry_after, error.limit, error.reset) == (429, 7, 60, 99)
    assert str(error) == str(caught.value) == error.message


def test_errors_are_also_the_builtin_ones(server, client, endpoint):
    with pytest.raises(builtins.TimeoutError) as caught:
        client.requests.wait_for(endpoint.slug, timeout=5)
    assert pickle.loads(pickle.dumps(caught.value)).timeout_ms == 5
    assert "milliseconds" in str(caught.value)
    with pytest.raises(builtins.TimeoutError, match="milliseconds"):
        client.emails.wait_for(endpoint.slug, timeout=5)
    with pytest.raises(builtins.TimeoutError) as caught:
        client.requests.wait_for(endpoint.slug, timeout="300ms")
    assert "milliseconds" not in str(caught.value)
    server.inject_fault(drop="before_handling", times=2)
    with pytest.raises(ConnectionError):
        client.usage()
    server.clear_faults()
    with pytest.raises(RuntimeError, match="claim"):
        server.sandbox().wait_for_claim()
    with pytest.raises(sdk.PowError):
        agent.check_challenge({"challenge": "x", "algorithm": "md5", "difficulty": 1, "count": 1})


@pytest.mark.parametrize("body", ["<html>", "[1, 2", "{}"])
def test_an_unreadable_page_fails_the_call(server, client, endpoint, body):
    server.inject_fault(status=200, body=body)
    with pytest.raises(sdk.WebhooksCCError) as caught:
        client.requests.list(endpoint.slug)
    assert caught.value.code == "invalid_response"


def test_a_token_source_is_asked_again_after_a_401(server):
    def token(request):
        return server.api_key if request.force_refresh else "whcc_stale"

    async def async_token(request):
        await asyncio.sleep(0)
        return token(request)

    assert WebhooksCC(get_access_token=token).usage().used == 0
    assert asyncio.run(AsyncWebhooksCC(get_access_token=async_token).usage()).used == 0
    with pytest.raises(sdk.UnauthorizedError, match="AsyncWebhooksCC"):
        WebhooksCC(get_access_token=async_token).usage()


def test_a_failing_token_source_is_the_cause(server):
    with pytest.raises(sdk.UnauthorizedError) as caught:
        WebhooksCC(get_access_token=lambda _: {}["vault"]).usage()
    assert isinstance(caught.value.__cause__, KeyError)


def test_hooks_see_each_attempt_and_cannot_fail_the_call(server):
    seen = []
    hooks = ClientHooks(
        on_request=lambda _: 1 / 0,
        on_response=lambda info: seen.append(info.status),
        on_error=lambda info: seen.append(info.error.status_code),
    )
    server.inject_fault(status=503)
    server.client(hooks=hooks, retry=sdk.RetryOptions(max_attempts=2, backoff=1)).usage()
    assert seen == [503, 200]


def test_on_revoked_runs_once_in_a_client_that_came_from_a_connection(server):
    on_revoked = mock.Mock()
    pending = WebhooksCC.connect("ada@example.com", on_revoked=on_revoked)
    first_code = pending.user_code
    assert pending.restart() is pending
    assert pending.user_code != first_code
    server.approve(pending.user_code)
    client = pending.wait()
    server.disconnect(pending.registration_id)
    for _ in range(2):
        with pytest.raises(sdk.UnauthorizedError):
            client.usage()
    on_revoked.assert_called_once_with()


def test_the_credential_store_reads_and_writes_the_file(server, tmp_path):
    sandbox = WebhooksCC.sandbox(credentials_file=tmp_path / "mine.json")
    store = sdk.AgentCredentialStore(tmp_path / "mine.json")
    slot = store.load(server.base_url, "sandbox")
    assert slot.registration_id == sandbox.registration_id
    token = agent.exchange(slot.identity_assertion)
    assert store.save_token(server.base_url, "sandbox", slot.registration_id, token)
    assert store.resolve(server.base_url).slot.access_token == token.access_token
    assert not store.remove(server.base_url, "sandbox", if_registration="another")
    assert store.remove(server.base_url, "sandbox")
    assert sdk.AgentCredentialStore().resolve(server.base_url) is None


def test_methods_can_be_patched(client):
    with mock.patch.object(client.endpoints, "list", return_value=["fake"]):
        assert client.endpoints.list() == ["fake"]


def test_each_async_class_has_the_surface_of_its_twin():
    def surface(cls):
        members = {name: each for name, each in vars(cls).items() if not name.startswith("_")}
        return {
            name: callable(each) and list(inspect.signature(each).parameters)
            for name, each in members.items()
        }

    twins = [name for name in sdk.__all__ if name.startswith("Async")]
    assert "AsyncWebhooksCC" in twins
    for name in twins:
        assert surface(getattr(sdk, name)) == surface(getattr(sdk, name.removeprefix("Async")))
