"""Python's part in the search for secrets: it prints every object and error that it meets."""

import os
import traceback
from collections.abc import Callable
from functools import partial

from webhooks_cc import LocalServer, SigningAgent, WebhooksCC, agent
from webhooks_cc.credentials import AgentCredentialStore
from webhooks_cc.verify import Verifier

SECRET = "PLANTED/0123456789"
PROXY, BAD_PROXY = "http://me:PLANTED@127.0.0.1", "http://me:PLANTED@["
JWT = "e30.e30.PLANTED0123456789"
base_url, parrot_url, slug = (os.environ[name] for name in ("WHK_BASE_URL", "PARROT_URL", "SLUG"))


def show(step: Callable[[], object]) -> None:
    try:
        value = step()
        print(repr(value), value, getattr(value, "__dict__", ""))
    except (AttributeError, TypeError):
        raise
    except Exception as error:
        print(repr(error), vars(error), traceback.format_exc())


for url in (base_url, parrot_url):
    client = WebhooksCC(base_url=url, proxy=PROXY)
    headers = [{"name": "Authorization", "value": SECRET}]
    print(client, client.endpoints)
    show(partial(client.endpoints.update, slug, signing_provider="stripe", signing_secret=SECRET))
    show(partial(client.destinations.create, slug, url=parrot_url, enabled=False, headers=headers))
    show(partial(agent.exchange, JWT, base_url=url))
    show(partial(agent.poll_claim, JWT, base_url=url))

registration = agent.register_anonymous()
signer = SigningAgent(base_url)
print(registration, signer, signer.token(), agent.exchange(registration.identity_assertion))
show(WebhooksCC.sandbox)
show(lambda: AgentCredentialStore().resolve(base_url))
show(lambda: WebhooksCC.connect("ada@example.com"))
show(lambda: WebhooksCC(proxy=BAD_PROXY))
show(lambda: Verifier("stripe", SECRET))
show(lambda: Verifier("discord", SECRET))
show(lambda: client.send_to(parrot_url, headers={"Authorization": SECRET + "\n"}))
with LocalServer(pow_difficulty=8, claim_interval=0) as server:
    asked = agent.register_service_auth("ada@example.com", base_url=server.base_url)
    server.approve(asked.claim.user_code)
    print(server, asked, agent.poll_claim(asked.claim_token, base_url=server.base_url))
