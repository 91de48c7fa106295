"""Signing and verifying AAuth requests beside regent-httpsig, with the provider's keys cached."""

import asyncio
import json
import os
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path

import regent_httpsig as regent
from measure import SIZES, Round, compare, timed

from webhooks_cc import AsyncAgentVerifier, AsyncSigningAgent, WebhooksCC

URL = "https://api.example/v1/orders"
JSON = {"content-type": "application/json"}
BATCH = 50

loop = asyncio.new_event_loop()


def awaited(job: Callable[[], Awaitable[object]]) -> Round:
    """In batches, so that entering the event loop costs nothing."""

    async def batch() -> bool:
        return all([await job() for _ in range(BATCH)])

    one_round = timed(lambda: loop.run_until_complete(batch()))
    return lambda: one_round() / BATCH


def on_body(size: str, body: bytes | None, provider: str, key_file: Path) -> None:
    agent = AsyncSigningAgent(provider, key_file=key_file)
    ours = AsyncAgentVerifier(trusted_issuers=[provider], authorities=["api.example"])
    theirs = regent.HttpsigVerifier(regent.HttpsigConfig(insecure_hosts=frozenset({"127.0.0.1"})))
    signer = regent.EgressSigner(seed=json.loads(key_file.read_text())["d"], signature_agent=URL)
    token = loop.run_until_complete(agent.token()).token
    headers = JSON | loop.run_until_complete(agent.sign("POST", URL, headers=JSON, body=body))

    async def our_verdict() -> object:
        return (await ours.verify("POST", URL, headers=headers, body=body)).agent

    async def their_verdict() -> object:
        return (await theirs.verify_detailed("POST", URL, headers, body)).sub

    def our_signature() -> Awaitable[object]:
        return agent.sign("POST", URL, headers=JSON, body=body)

    async def their_signature() -> object:
        return signer.sign_aauth("POST", URL, JSON, token=token, body=body)

    headline = "Python: verify an AAuth request" if size == "1 KB" else None
    sides = awaited(our_verdict), awaited(their_verdict)
    compare(f"AAuth verify, {size}", "regent-httpsig", 5, *sides, headline=headline)
    sides = awaited(our_signature), awaited(their_signature)
    compare(f"AAuth sign, {size}", "regent-httpsig", 1, *sides)


bodies = {size: WebhooksCC().requests.list(slug)[0].body_bytes for size, slug in SIZES.items()}
with tempfile.TemporaryDirectory() as folder:
    for size, body in {"no body": None, **bodies}.items():
        on_body(size, body, os.environ["WHK_BASE_URL"], Path(folder, "key.json"))
