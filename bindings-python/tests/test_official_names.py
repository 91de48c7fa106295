"""Every public name of the official package is here, so docs/migrating.md lists none as missing."""

import subprocess
import sys
from operator import attrgetter
from pathlib import Path
from types import SimpleNamespace

import webhooks_cc
import webhooks_cc.agent
import webhooks_cc.credentials

# Release 0.3 is not on the registry, so what it adds is listed here.
ADDED_IN_0_3 = {
    "sdk": "SandboxClient SandboxClaim SandboxEndpoint PendingConnection AgentAuthError "
    "SandboxError PowError",
    "sdk.WebhooksCC": "sandbox connect connected",
    "sandbox": "registration_id expires_at claim wait_for_claim revoke_token close",
    "sandbox.endpoints": "create list get delete",
    "sandbox.requests": "list get wait_for wait_for_all",
    "sdk.SandboxClaim": "user_code verification_uri expires_at interval registration_id "
    "moves_endpoints",
    "sdk.PendingConnection": "user_code verification_uri expires_at interval registration_id wait "
    "restart",
    "sdk.agent": "discover challenge solve_challenge check_challenge register_anonymous "
    "register_service_auth exchange start_claim poll_claim wait_for_claim revoke",
    "sdk.credentials": "agent_credentials_path AgentSlot normalize_issuer",
    "sdk.credentials.AgentCredentialStore": "resolve load save remove save_token update",
}


def names(*python):
    program = Path(__file__).with_name("official") / "list_names.py"
    return set(subprocess.check_output([*python, program], text=True).split())


def test_names_and_parameters_of_the_published_release(repository):
    published = names(repository / "target/python-official/bin/python", "-I")
    assert "client.requests.wait_for(poll_interval)" in published
    assert published - names(sys.executable) == set()


def test_names_that_the_next_release_adds(server):
    roots = SimpleNamespace(sdk=webhooks_cc, sandbox=server.sandbox())
    for owner, members in ADDED_IN_0_3.items():
        assert [it for it in members.split() if not hasattr(attrgetter(owner)(roots), it)] == []
