"""AAuth and identity assertions, and both ways with the independent `regent-httpsig`."""

import asyncio
import base64
from contextlib import aclosing

import httpx
import pytest
import regent_httpsig as regent
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from starlette.datastructures import Headers
from werkzeug.test import EnvironBuilder

from webhooks_cc import (
    AgentVerifier,
    AsyncAgentVerifier,
    AsyncSigningAgent,
    SigningAgent,
    WebhooksCC,
    WebhooksCCError,
)

URL = "https://api.example/items?q=a%20b"
BODY = '{"name": "é"}'.encode()
JSON = {"content-type": "application/json"}


@pytest.fixture
def verifier(server):
    return AgentVerifier(trusted_issuers=[server.base_url], authorities=["api.example"])


def test_an_agent_keeps_its_key_and_works_through_a_reset(server):
    agent = SigningAgent(server.base_url)
    name = agent.request("GET", f"{server.base_url}/whoami").json()["agent"]
    assert SigningAgent(server.base_url).enroll().agent == name
    assert agent.token().token not in repr(agent.token())

    server.reset_agent_provider()
    assert agent.request("GET", f"{server.base_url}/whoami").json()["agent"] != name


def test_a_verifier_takes_the_headers_of_frameworks(server, verifier):
    agent = SigningAgent(server.base_url)
    headers = JSON | agent.sign("POST", URL, headers=JSON, body=BODY)
    flask = EnvironBuilder(headers=headers).get_request().headers
    for given in [headers, Headers(headers), flask]:
        verdict = verifier.verify("POST", "/items?q=a%20b", headers=given, body=BODY)
        assert (verdict.agent.key_thumbprint, verdict.refusal) == (agent.key_thumbprint, None)

    refusal = verifier.verify("POST", URL, headers=headers, body=b"{}").refusal
    assert (refusal.status, refusal.headers["signature-error"]) == (401, "error=invalid_signature")
    with pytest.raises(ValueError, match="parsed"):
        verifier.verify("POST", URL, headers=headers, body={"name": "é"})


@pytest.mark.parametrize("announced", [{"content-length": "2"}, {"transfer-encoding": "chunked"}])
def test_a_body_that_was_not_passed_is_not_vouched_for(server, verifier, announced):
    headers = announced | SigningAgent(server.base_url).sign("POST", URL)
    assert "did not pass it" in verifier.verify("POST", URL, headers=headers).refusal.detail


def test_the_awaited_twins(server):
    async def main():
        agent = AsyncSigningAgent(server.base_url, temporary_key=True)
        verifier = AsyncAgentVerifier(
            trusted_issuers=[server.base_url], authorities=["api.example"]
        )
        for body in [b"", b"small", b"large" * 100_000]:
            headers = await agent.sign("PUT", URL, body=body)
            verdict = await verifier.verify("PUT", URL, headers=headers, body=body)
            assert verdict.agent.agent == (await agent.token()).agent

    asyncio.run(main())


@pytest.mark.parametrize("body", [None, BODY])
@pytest.mark.filterwarnings("ignore:Passing a key that is not")  # regent's own use of PyJWT
def test_regent_verifies_what_we_sign(server, body):
    agent = SigningAgent(server.base_url)
    headers = JSON | agent.sign("POST", URL, headers=JSON, body=body)
    theirs = regent.HttpsigVerifier(regent.HttpsigConfig(insecure_hosts=frozenset({"127.0.0.1"})))

    async def verify():
        async with aclosing(theirs):
            return await theirs.verify_detailed("POST", URL, headers, body)

    verified = asyncio.run(verify())
    assert getattr(verified, "sub", verified) == agent.enroll().agent


@pytest.mark.parametrize("body", [None, BODY])
def test_regent_enrolls_and_we_verify_what_it_signs(server, verifier, body):
    key = Ed25519PrivateKey.generate()
    seed = base64.urlsafe_b64encode(key.private_bytes_raw()).decode().rstrip("=")
    signer = regent.EgressSigner(seed=seed, signature_agent="https://agent.example")
    x = regent.b64url(key.public_key().public_bytes_raw())
    inline = {"Signature-Key": f'sig=hwk;alg="Ed25519";kty="OKP";crv="Ed25519";x="{x}"'}

    def post(path):
        url, covered = server.base_url + path, ("@method", "@authority", "@path", "signature-key")
        headers = regent.sign_request(key, "POST", url, inline, covered=covered)
        return httpx.post(url, headers=headers).raise_for_status().json()

    name = post("/enroll")["agent"]
    headers = signer.sign_aauth(
        "POST", URL, JSON, token=post("/agent-token")["agent_token"], body=body
    )
    assert verifier.verify("POST", URL, headers=headers, body=body).agent.agent == name


def test_an_identity_assertion_connects_until_it_is_revoked(server):
    provider = server.identity_provider()
    client = WebhooksCC.with_identity_assertion(provider.mint("new@example.com"))
    slug = client.endpoints.create().slug
    assert WebhooksCC.connected().endpoints.get(slug).slug == slug

    provider.revoke("new@example.com")
    with pytest.raises(WebhooksCCError):
        client.usage()


def test_an_assertion_for_an_existing_account_leads_into_a_claim(server, endpoint):
    assertion = server.identity_provider().mint(server.person_email)
    client = WebhooksCC.with_identity_assertion(
        assertion, on_interaction=lambda attempt: server.approve(attempt.user_code)
    )
    assert client.endpoints.get(endpoint.slug).id == endpoint.id
