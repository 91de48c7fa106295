import asyncio
import subprocess
import sys
import threading

import pytest

import webhooks_cc as sdk
from webhooks_cc.aio import testing as async_testing


@pytest.fixture
def twin(server):
    return sdk.AsyncWebhooksCC(server.api_key)


def send(client, endpoint, *bodies):
    for body in bodies:
        client.endpoints.send(endpoint.slug, body=body)


def test_a_function_runs_on_the_callers_thread_and_may_return_anything(client, endpoint):
    threads = set()

    def wanted(request):
        threads.add(threading.current_thread())
        return request.json().get("order")

    send(client, endpoint, {}, {"order": {"id": 1}})
    assert client.requests.wait_for(endpoint.slug, match=wanted).json() == {"order": {"id": 1}}
    assert threads == {threading.current_thread()}


def test_a_functions_exception_is_raised_as_it_is(client, twin, endpoint):
    send(client, endpoint, {})
    with pytest.raises(KeyError, match="order"):
        client.requests.wait_for(endpoint.slug, match=lambda request: request.json()["order"])
    with pytest.raises(ZeroDivisionError):
        asyncio.run(twin.requests.wait_for(endpoint.slug, match=lambda _: 1 / 0))


def test_an_async_function_may_use_the_client(client, twin, endpoint):
    async def is_second(request):
        return (await twin.requests.get(request.id)).body == "second"

    send(client, endpoint, "first", "second")
    assert asyncio.run(twin.requests.wait_for(endpoint.slug, match=is_second)).body == "second"


def test_a_timeout_explains_itself(client, endpoint):
    client.endpoints.send(endpoint.slug, method="PUT")
    client.endpoints.send(endpoint.slug, body="wanted")
    posts = sdk.match_method("POST")
    with pytest.raises(sdk.TimeoutError) as caught:
        client.requests.wait_for_all(endpoint.slug, count=2, match=posts, timeout="1s")
    assert caught.value.arrived == 2
    assert [request.body for request in caught.value.partial_results] == ["wanted"]
    assert "PUT" in caught.value.nearest_misses[0].reason


def test_a_subscription_starts_at_the_call_and_reconnects(server, client, endpoint):
    attempts = []
    send(client, endpoint, "too early")
    with client.requests.subscribe(endpoint.slug, on_reconnect=attempts.append) as stream:
        send(client, endpoint, "first")
        assert next(stream).body == "first"
        server.cut_streams()
        send(client, endpoint, "second")
        assert next(stream).body == "second"
    assert attempts == [1]
    assert list(stream) == []


def test_an_async_subscription_survives_a_cancelled_read(client, twin, endpoint):
    async def main():
        async with twin.requests.subscribe(endpoint.slug) as stream:
            with pytest.raises(asyncio.TimeoutError):
                await asyncio.wait_for(anext(stream), 0.01)
            send(client, endpoint, "first", "second")
            assert [(await anext(stream)).body for _ in range(2)] == ["first", "second"]
        assert [request async for request in stream] == []

    asyncio.run(main())


def test_an_async_subscription_needs_no_await_to_start(client, twin, endpoint):
    async def main():
        stream = twin.requests.subscribe(endpoint.slug)
        send(client, endpoint, "before the first read")
        async for request in stream:
            return request.body

    assert asyncio.run(main()) == "before the first read"


def test_iterating_crosses_pages(client, twin, endpoint):
    async def read():
        return [request.body async for request in twin.requests.iterate(endpoint.slug, limit=2)]

    send(client, endpoint, *"abcde")
    assert sorted(each.body for each in client.requests.iterate(endpoint.slug, limit=2)) == [
        *"abcde"
    ]
    assert sorted(asyncio.run(read())) == [*"abcde"]


@pytest.mark.parametrize("body", [b'{ "u": "a\\/b",  "n": 1.0 }\n', b"\xff\xfe\x00"])
def test_bodies_come_back_and_replay_byte_for_byte(client, endpoint, body):
    target = client.endpoints.create()
    send(client, endpoint, body)
    request = client.requests.wait_for(endpoint.slug)
    assert client.requests.replay(request.id, target.url).status_code == 200
    assert request.body_bytes == client.requests.wait_for(target.slug).body_bytes == body


def test_a_temporary_endpoint_goes_whatever_happens(client):
    with pytest.raises(ZeroDivisionError), sdk.temporary_endpoint(client, "brief") as endpoint:
        _ = endpoint.name == "brief" and 1 / 0
    with sdk.temporary_endpoint(client) as endpoint:
        client.endpoints.delete(endpoint.slug)
    for failure in (KeyError("action"), KeyboardInterrupt()):

        def action(_, failure=failure):
            raise failure

        with pytest.raises(type(failure)):
            sdk.capture_during(client, action)
        assert client.endpoints.list() == []


def test_the_testing_helpers_have_awaited_twins(twin):
    async def main():
        async with async_testing.temporary_endpoint(twin, "brief") as endpoint:
            assert await twin.endpoints.list() == [endpoint]
        captured = await async_testing.capture_during(
            twin, lambda endpoint: twin.endpoints.send(endpoint.slug, body="caused")
        )
        assert [request.body for request in captured] == ["caused"]
        assert await twin.endpoints.list() == []

    asyncio.run(main())


def test_a_flow_keeps_its_functions_whether_or_not_it_is_chained(client, endpoint):
    flow = client.flow().send_template(provider="twilio", secret="s3cret")
    flow.wait_for_capture(match=lambda request: request.header("x-twilio-signature"))
    flow.verify_signature(provider="twilio", secret="s3cret")
    flow.signed_url(lambda capture: capture.endpoint.url)
    result = flow.replay_to(endpoint.url).cleanup().run()
    assert (result.verification.valid, result.cleaned_up) == (True, True)
    assert result.replay_response.status_code == 200
    assert client.requests.wait_for(endpoint.slug).body == result.request.body


def test_a_task_that_is_cancelled_as_its_call_ends_loses_no_capture(client, twin, endpoint):
    async def cancelled_late(waiting):
        task = asyncio.ensure_future(waiting)
        for _ in range(3):
            await asyncio.sleep(0)
        # Holds the loop, so that the result cannot be delivered before the cancel.
        subprocess.run([sys.executable, "-c", ""], check=True)
        task.cancel()
        (outcome,) = await asyncio.gather(task, return_exceptions=True)
        return [] if task.cancelled() else [outcome.body]

    async def main():
        watch = await twin.requests.watch(endpoint.slug)
        async with twin.requests.subscribe(endpoint.slug) as stream:
            bodies = [str(number) for number in range(10)]
            send(client, endpoint, *bodies, "end")
            for take in (watch.wait_for, stream.__anext__):
                seen = [body for _ in bodies for body in await cancelled_late(take())]
                while (body := (await take()).body) != "end":
                    seen.append(body)
                assert seen == bodies

    asyncio.run(main())
