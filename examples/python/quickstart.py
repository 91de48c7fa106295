"""From no key to a captured webhook, and then a connection that survives restarts.

It runs on the embedded server. Set WHK_BASE_URL to use another, and a real person approves.
"""

import os
import sys
import tempfile
from pathlib import Path
from urllib.request import Request, urlopen

from webhooks_cc import LocalServer, WebhooksCC


def main(base_url: str, credentials_file: Path, email: str, server: LocalServer | None) -> None:
    sandbox = WebhooksCC.sandbox(base_url=base_url, credentials_file=credentials_file)
    endpoint = sandbox.endpoints.create()
    print("Send webhooks to", endpoint.url)

    body = b'{"event": "order.paid", "amount": 4200}'
    urlopen(Request(endpoint.url, body, {"Content-Type": "application/json"})).close()
    request = sandbox.requests.wait_for(endpoint.slug, timeout="10s")
    print("Captured", request.method, request.json())

    claim = sandbox.claim(email)
    print("Open", claim.verification_uri, "and enter", claim.user_code)
    if server:
        server.approve(claim.user_code)
    account = sandbox.wait_for_claim()
    print("The account now has", [each.slug for each in account.endpoints.list()])

    again = WebhooksCC.connected(base_url=base_url, credentials_file=credentials_file)
    print("Reconnected from the file:", again is not None)


with tempfile.TemporaryDirectory() as folder:
    saved = Path(folder, "agent.json")
    if url := os.environ.get("WHK_BASE_URL"):
        main(url, saved, sys.argv[1] if sys.argv[1:] else input("Your email: "), None)
    else:
        with LocalServer() as local:
            main(local.base_url, saved, "you@example.com", local)
