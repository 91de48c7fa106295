"""The package must behave like any other in its interpreter."""

import asyncio
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from webhooks_cc import AsyncWebhooksCC, ClientHooks, WebhooksCCError, _bridge

HARD_CHALLENGE = """
    from webhooks_cc import Challenge
    hard = Challenge(challenge="x", algorithm="sha256-zero-bits", difficulty=20, count=64)
"""


@pytest.fixture
def account(server, monkeypatch):
    """Lets a plain `WebhooksCC()` reach the server, in this process or a new one."""
    monkeypatch.setenv("WHK_API_KEY", server.api_key)


def test_a_forked_child_and_its_parent_both_keep_working(account, run_python):
    run_python("""
        import asyncio, os, warnings
        from webhooks_cc import AsyncWebhooksCC, WebhooksCC
        warnings.simplefilter("ignore", DeprecationWarning)

        old, dropped = WebhooksCC(), WebhooksCC()
        slug = old.endpoints.create().slug
        watch = dropped.requests.watch(slug)
        for round in range(5):
            if (child := os.fork()) == 0:
                del dropped, watch
                old.endpoints.send(slug, body=f"child {round}")
                WebhooksCC().endpoints.get(slug)
                asyncio.run(AsyncWebhooksCC().endpoints.get(slug))
                os._exit(0)
            assert os.waitpid(child, 0)[1] == 0
            assert watch.wait_for().body == f"child {round}"
            assert old.endpoints.get(slug).slug == slug
    """)


def test_a_forked_child_does_not_keep_the_credential_lock(server, run_python):
    seconds = run_python("""
        import fcntl, glob, os, time, warnings
        from webhooks_cc import ClientHooks, WebhooksCC
        warnings.simplefilter("ignore", DeprecationWarning)

        def fork_while_registering(request):
            if not request.url.endswith("/challenge"):
                return
            from_child, to_parent = os.pipe()
            if os.fork():
                os.close(to_parent)
                os.read(from_child, 1)
                os._exit(0)
            [lock] = glob.glob(os.environ["WHK_AGENT_FILE"] + ".*.sandbox.lock")
            try:
                fcntl.lockf(open(lock, "w"), fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                # The parent has the lock, and now ends without releasing it.
                os.close(to_parent)
                started = time.monotonic()
                WebhooksCC.sandbox()
                print(time.monotonic() - started, flush=True)
            os._exit(0)

        WebhooksCC.sandbox(hooks=ClientHooks(on_request=fork_while_registering))
    """)
    # A lock that stays held is waited for for 30 s.
    assert float(seconds) < 25


def test_an_inherited_stream_or_server_is_an_error_in_the_child(run_python):
    run_python("""
        import os, warnings
        from webhooks_cc import LocalServer, WebhooksCCError
        warnings.simplefilter("ignore", DeprecationWarning)

        with LocalServer() as server:
            client = server.client()
            slug = client.endpoints.create().slug
            stream = client.requests.subscribe(slug)
            client.endpoints.send(slug, body="before")
            assert next(stream).body == "before"
            if (child := os.fork()) == 0:
                for use in (stream.__next__, server.agents):
                    try:
                        use()
                    except (WebhooksCCError, ValueError) as error:
                        assert "fork" in str(error), error
                    else:
                        os._exit(1)
                stream.close()
                server.close()
                os._exit(0)
            assert os.waitpid(child, 0)[1] == 0
            client.endpoints.send(slug, body="after")
            assert next(stream).body == "after"
    """)


@pytest.mark.parametrize(
    "work", ["client.requests.wait_for(slug)", "while True: agent.solve_challenge(hard)"]
)
def test_ctrl_c_ends_a_call_and_stops_its_work(account, run_python, work):
    # The best of a few tries, because a busy machine can delay any one of them.
    output = run_python(f"""{HARD_CHALLENGE}
    import os, signal, threading, time
    from webhooks_cc import WebhooksCC, agent

    def interrupt():
        global sent
        sent = time.monotonic()
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    client = WebhooksCC()
    slug = client.endpoints.create().slug
    delays = []
    for _ in range(3):
        try:
            threading.Timer(0.05, interrupt).start()
            {work}
        except KeyboardInterrupt:
            delays.append(time.monotonic() - sent)
    time.sleep(0.1)
    spent = time.process_time()
    time.sleep(0.2)
    print(min(delays), time.process_time() - spent)
    """)
    delay, cpu_afterwards = map(float, output.split())
    assert delay < 0.2
    assert cpu_afterwards < 0.03


def test_other_threads_run_while_one_waits(server, endpoint):
    is_waiting = threading.Event()
    waiter = server.client(hooks=ClientHooks(on_response=lambda _: is_waiting.set()))
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(waiter.requests.wait_for, endpoint.slug)
        assert is_waiting.wait(30)
        server.client().endpoints.send(endpoint.slug, body="from this thread")
        assert waiting.result().body == "from this thread"


def test_cancelling_a_task_cancels_its_call(account, server, endpoint):
    async def until_streams_open(count):
        while server.open_streams() != count:
            await asyncio.sleep(0.005)

    async def main():
        task = asyncio.create_task(AsyncWebhooksCC().requests.wait_for(endpoint.slug, timeout="1h"))
        await asyncio.wait_for(until_streams_open(1), 30)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        await asyncio.wait_for(until_streams_open(0), 30)

    asyncio.run(main())


def test_exiting_with_calls_in_flight_is_clean(run_python):
    for _ in range(3):
        run_python("""
            import asyncio, threading
            from webhooks_cc import AsyncWebhooksCC, LocalServer

            server = LocalServer()
            client = server.client()
            slug = client.endpoints.create().slug
            twin = AsyncWebhooksCC(server.api_key, base_url=server.base_url)
            busy = threading.Event()

            def call_for_ever():
                while True:
                    client.usage()
                    busy.set()

            for work in (
                call_for_ever,
                lambda: client.requests.wait_for(slug),
                lambda: asyncio.run(twin.requests.wait_for(slug)),
            ):
                threading.Thread(target=work, daemon=True).start()
            busy.wait()
        """)


def test_one_client_serves_many_threads(client):
    with ThreadPoolExecutor(8) as pool:
        names = list(pool.map(lambda n: client.endpoints.create(f"n{n}").name, range(64)))
    assert names == [f"n{n}" for n in range(64)]


class LoopWithoutReaders(asyncio.SelectorEventLoop):
    """Like the default loop on Windows."""

    def add_reader(self, *_):
        raise NotImplementedError


def test_one_client_serves_successive_and_simultaneous_loops(account, endpoint):
    client = AsyncWebhooksCC()

    async def read_many():
        found = await asyncio.gather(*(client.endpoints.get(endpoint.slug) for _ in range(10)))
        return {each.slug for each in found}

    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(lambda _: asyncio.run(read_many()) == {endpoint.slug}, range(9)))

    loop = LoopWithoutReaders()
    assert loop.run_until_complete(read_many()) == {endpoint.slug}
    assert not asyncio.all_tasks(loop)
    loop.close()


def test_closed_loops_leave_no_descriptors(account):
    client = AsyncWebhooksCC()
    asyncio.run(client.usage())
    before = len(os.listdir("/dev/fd"))
    for _ in range(50):
        asyncio.run(client.usage())
    assert len(os.listdir("/dev/fd")) < before + 10


def test_a_panic_is_an_ordinary_error():
    with pytest.raises(WebhooksCCError, match="asked to panic"):
        _bridge.run("diagnostics.panic")
    with pytest.raises(WebhooksCCError, match="asked to panic"):
        _bridge.call("diagnostics.panicLater")


def test_memory_stays_flat_over_100_000_calls(account, run_python):
    growth = run_python("""
        import asyncio, resource, sys
        from webhooks_cc import AsyncWebhooksCC, WebhooksCC, _bridge, parse_duration

        client, twin = WebhooksCC(), AsyncWebhooksCC()
        slug = client.endpoints.create().slug

        async def hundred_calls():
            client.endpoints.get(slug).raw
            await twin.usage()
            for _ in range(4):
                _bridge.call("diagnostics.ask", _bridge.Callback(str, None, str), "x" * 200)
                client.requests.iterate(slug)
                try:
                    parse_duration("soon")
                except ValueError:
                    pass
            for _ in range(43):
                parse_duration("2s"), client.base_url

        async def peak_after(hundreds):
            for _ in range(hundreds):
                await hundred_calls()
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            return peak if sys.platform == "darwin" else peak * 1024

        async def main():
            warm = await peak_after(100)
            print(await peak_after(1000) - warm)

        asyncio.run(main())
    """)
    assert int(growth) < 1_000_000


def test_a_first_client_imports_nothing_slow_and_starts_no_thread(run_python):
    run_python("""
        import os, sys
        before = set(sys.modules)
        from webhooks_cc import WebhooksCC
        WebhooksCC("whcc_key").endpoints
        slow = {"asyncio", "dataclasses", "datetime", "json", "re", "typing"}
        assert not slow & (set(sys.modules) - before)
        assert sys.platform != "linux" or len(os.listdir("/proc/self/task")) == 1
    """)
