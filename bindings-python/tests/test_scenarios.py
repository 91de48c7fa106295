"""Runs conformance/scenarios through the public API, blocking and awaited."""

import asyncio
import inspect
import json
import re
from functools import reduce
from pathlib import Path

import pytest

import webhooks_cc as sdk
from webhooks_cc import agent
from webhooks_cc.aio import agent as async_agent

SCENARIOS = sorted((Path(__file__).parents[2] / "conformance/scenarios").glob("*.json"))
HELD_AS = {
    "WebhooksCC": "client",
    "SandboxClient": "sandbox",
    "PendingConnection": "pending",
    "Watch": "watch",
}
ERRORS = {
    "agent_auth": sdk.AgentAuthError,
    "api": sdk.WebhooksCCError,
    "invalid_input": sdk.InvalidInputError,
    "not_found": sdk.NotFoundError,
    "rate_limited": sdk.RateLimitError,
    "sandbox": sdk.SandboxError,
    "timeout": sdk.TimeoutError,
    "unauthorized": sdk.UnauthorizedError,
}


def snake_case(name):
    return re.sub("([A-Z])", r"_\1", name).lower()


class Runner:
    def __init__(self, server, client_class, steps):
        self.saved = {}
        # The fixtures' variables give WebhooksCC and agent the server and the credential file.
        self.held = {"server": server, "client": server.client()}
        self.held |= {"WebhooksCC": client_class, "agent": steps}

    def fill(self, value):
        if isinstance(value, str) and value.startswith("$"):
            return reduce(lambda found, key: found[key], value[1:].split("."), self.saved)
        if isinstance(value, dict):
            return {key: self.fill(item) for key, item in value.items()}
        return [self.fill(item) for item in value] if isinstance(value, list) else value

    async def call(self, step):
        root, *path = step["call"].removesuffix(".new").split(".")
        target = reduce(getattr, map(snake_case, path), self.held[root])
        if not callable(target):
            return target
        args = self.fill(step.get("args", []))
        options = {snake_case(k): v for k, v in self.fill(step.get("options", {})).items()}
        if path[-1:] == ["waitForAll"]:
            options["count"] = args.pop()
        match options.get("match"):
            case {"method": method}:
                options["match"] = sdk.match_method(method)
            case {"bodyContains": text}:
                options["match"] = lambda request: text in request.body
        result = target(*args, **options)
        return self.to_json(await result if inspect.isawaitable(result) else result)

    def to_json(self, result):
        if name := HELD_AS.get(type(result).__name__.removeprefix("Async")):
            self.held[name] = result
            return True
        if isinstance(result, list):
            return [self.to_json(item) for item in result]
        if isinstance(result, sdk.Response):
            return {"status": result.status_code, "body": result.text}
        return getattr(result, "raw", result)

    async def take(self, step):
        if expected := step.get("error"):
            with pytest.raises(ERRORS[expected["kind"]]) as caught:
                await self.call(step)
            assert caught.type is ERRORS[expected["kind"]]
            found = {"status": getattr(caught.value, "status", None), "code": caught.value.code}
            check({"kind": expected["kind"], **found}, expected)
            return
        self.saved[step.get("save")] = result = await self.call(step)
        if "expect" in step:
            check(result, self.fill(step["expect"]))


def check(found, expected):
    if isinstance(expected, dict):
        assert isinstance(found, dict)
        for key, item in expected.items():
            check(found.get(key), item)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            check(*pair)
    else:
        assert found == expected


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: path.stem)
@pytest.mark.parametrize("flavor", ["blocking", "awaited"])
def test_scenario(path, flavor, server, monkeypatch):
    async def main():
        if flavor == "blocking":
            runner = Runner(server, sdk.WebhooksCC, agent)
        else:
            twin = sdk.AsyncLocalServer(pow_difficulty=8, claim_interval=0)
            monkeypatch.setenv("WHK_BASE_URL", twin.base_url)
            monkeypatch.setenv("WHK_WEBHOOK_URL", twin.webhook_url)
            runner = Runner(twin, sdk.AsyncWebhooksCC, async_agent)
        for step in json.loads(path.read_text("utf-8"))["steps"]:
            print(step)
            await runner.take(step)

    asyncio.run(main())
