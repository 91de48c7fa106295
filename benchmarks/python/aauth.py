"""Signing and verifying AAuth requests beside regent-httpsig, with the provider's keys cached."""

import asyncio
import json
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

import regent_httpsig as regent

from webhooks_cc import AsyncAgentVerifier, AsyncSigningAgent, LocalServer

URL = "https://api.example/v1/orders"
JSON = {"content-type": "application/json"}

Call = Callable[[], Awaitable[object]]


async def compare(name: str, target: float, *sides: Call) -> None:
    """Short rounds in turns, and the best of each, so that both meet the same machine."""
    best = [float("inf")] * 2
    for _ in range(30):
        for side, call in enumerate(sides):
            began = time.perf_counter()
            for _ in range(50):
                assert await call()
            best[side] = min(best[side], (time.perf_counter() - began) / 50 * 1e6)
    fields = {"ours": best[0], "peer": best[1], "unit": "µs", "target": target}
    print(json.dumps({"name": f"Python: {name}, beside regent-httpsig", **fields}))


async def measure(provider: str, key_file: Path, body: bytes | None) -> None:
    agent = AsyncSigningAgent(provider, key_file=key_file)
    ours = AsyncAgentVerifier(trusted_issuers=[provider], authorities=["api.example"])
    theirs = regent.HttpsigVerifier(regent.HttpsigConfig(insecure_hosts=frozenset({"127.0.0.1"})))
    signer = regent.EgressSigner(seed=json.loads(key_file.read_text())["d"], signature_agent=URL)
    token = (await agent.token()).token
    headers = JSON | await agent.sign("POST", URL, headers=JSON, body=body)

    async def our_verdict() -> object:
        return (await ours.verify("POST", URL, headers=headers, body=body)).agent

    async def their_verdict() -> object:
        return (await theirs.verify_detailed("POST", URL, headers, body)).sub

    def our_signature() -> Awaitable[object]:
        return agent.sign("POST", URL, headers=JSON, body=body)

    async def their_signature() -> object:
        return signer.sign_aauth("POST", URL, JSON, token=token, body=body)

    size = f"{len(body) // 1024} KB" if body else "no body"
    is_large = len(body or b"") > 1024
    await compare(f"AAuth verify, {size}", 1 if is_large else 5, our_verdict, their_verdict)
    await compare(f"AAuth sign, {size}", 1, our_signature, their_signature)


with LocalServer() as server, tempfile.TemporaryDirectory() as folder:
    for body in [None, b"x" * 1024, b"x" * 102_400]:
        asyncio.run(measure(server.base_url, Path(folder, "key.json"), body))
