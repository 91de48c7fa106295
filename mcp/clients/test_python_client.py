"""The official Python client drives both transports, in both eras of the protocol."""

import json
import os
import subprocess
from contextlib import asynccontextmanager
from urllib.parse import parse_qs, urlsplit

import anyio
import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

WHK = os.environ["WHK_BIN"]
VERSIONS = {"legacy": "2025-11-25", "auto": "2026-07-28"}

pytestmark = [pytest.mark.anyio, pytest.mark.parametrize("mode", VERSIONS)]


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def server():
    with subprocess.Popen([WHK, "serve", "--port", "0", "--json"], stdout=subprocess.PIPE) as child:
        yield json.loads(child.stdout.readline())
        child.terminate()


@pytest.fixture
def person(server):
    headers = {"authorization": "Bearer " + server["person_url"].split("=")[1]}
    with httpx2.Client(base_url=server["base_url"], headers=headers, trust_env=False) as client:
        yield client


async def ok(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result.content[0].text
    return result.structured_content


async def tools(client):
    return [tool.name for tool in (await client.list_tools()).tools]


async def capture_one(client):
    endpoint = await ok(client, "create_endpoint")
    httpx2.post(endpoint["url"], content="héllo", trust_env=False)
    assert (await ok(client, "wait_for_request", endpointSlug=endpoint["slug"]))["body"] == "héllo"
    return endpoint["slug"]


def disconnect(person):
    [agent] = person.get("/api/agent/registrations").json()
    person.delete(f"/api/agent/registrations/{agent['id']}").raise_for_status()


@asynccontextmanager
async def start(launch, mode):
    """A client, and a way to expect that what it does next changes the tools."""
    changed = anyio.Event()

    async def notice(message):
        if getattr(message, "method", None) == "notifications/tools/list_changed":
            changed.set()

    @asynccontextmanager
    async def swapping():
        with anyio.fail_after(60):
            if mode == "legacy":
                yield
                await changed.wait()
            else:
                async with client.listen(tools_list_changed=True) as events:
                    yield
                    await anext(events)

    async with Client(launch, mode=mode, message_handler=notice) as client:
        assert client.protocol_version == VERSIONS[mode]
        yield client, swapping


async def test_stdio_follows_the_connection(server, person, mode, tmp_path):
    env = {"WHK_BASE_URL": server["base_url"], "WHK_AGENT_FILE": str(tmp_path / "agent.json")}
    launch = StdioServerParameters(command=WHK, args=["mcp"], env=env)
    async with start(launch, mode) as (client, swapping):
        sandbox_tools = await tools(client)
        assert len(sandbox_tools) == 11
        slug = await capture_one(client)
        invitation = await ok(client, "connect_account", email="dev@example.com")
        [attempt] = parse_qs(urlsplit(invitation["verificationUri"]).query)["attempt"]
        approval = {"claim_attempt_token": attempt, "user_code": invitation["userCode"]}
        person.post("/api/agent/identity/claim/complete", json=approval).raise_for_status()
        async with swapping():
            assert (await ok(client, "wait_for_connection"))["connected"]
        assert "send_to" in await tools(client)

    async with start(launch, mode) as (client, swapping):
        assert "send_to" in await tools(client)
        assert await ok(client, "count_requests", slug=slug) == {"count": 1}
        disconnect(person)
        async with swapping():
            assert (await client.call_tool("get_usage", {})).is_error
        assert await tools(client) == sandbox_tools
        await capture_one(client)


async def test_http_takes_a_key(server, mode):
    headers = {"authorization": "Bearer " + server["api_key"]}
    async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http:
        transport = streamable_http_client(server["base_url"] + "/mcp", http_client=http)
        async with Client(transport, mode=mode) as client:
            assert client.protocol_version == VERSIONS[mode]
            assert "send_webhook" in await tools(client)
            await capture_one(client)
            with pytest.raises(MCPError, match="Unknown tool"):
                await client.call_tool("send_to", {"url": server["webhook_url"]})
