"""Fixtures for pytest, which finds them once the package is installed.

None of them reads the credential file. Under pytest-xdist each worker has a server of its own.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

# Loaded lazily, so that a test run that uses no fixture pays for none.
import webhooks_cc as sdk

if TYPE_CHECKING:
    from webhooks_cc import Endpoint, LocalServer, WebhooksCC

_LONGEST_NAME = 100


@pytest.fixture(scope="session")
def webhooks_cc_local_server() -> Iterator[LocalServer]:
    """The embedded server behind the `webhooks_cc_local` fixtures."""
    with sdk.LocalServer() as server:
        yield server


@pytest.fixture(scope="session")
def webhooks_cc_local(webhooks_cc_local_server: LocalServer) -> Iterator[WebhooksCC]:
    """A client of the embedded server."""
    with webhooks_cc_local_server.client() as client:
        yield client


@pytest.fixture
def webhooks_cc_local_endpoint(
    webhooks_cc_local: WebhooksCC, request: pytest.FixtureRequest
) -> Iterator[Endpoint]:
    """An endpoint on the embedded server, named after the test and deleted after it."""
    yield from _endpoint_for(request, webhooks_cc_local)


@pytest.fixture(scope="session")
def webhooks_cc(request: pytest.FixtureRequest) -> Iterator[WebhooksCC]:
    """A client for `WHK_API_KEY`, or of the embedded server when `WHK_TEST_SERVER=local`."""
    server = os.environ.get("WHK_TEST_SERVER", "").strip()
    if server.lower() == "local":
        yield request.getfixturevalue("webhooks_cc_local")
    elif server:
        pytest.fail(f"WHK_TEST_SERVER is {server!r}; set it to 'local' or unset it", pytrace=False)
    elif os.environ.get(sdk.API_KEY_ENV, "").strip():
        with sdk.WebhooksCC(credentials_file=False) as client:
            yield client
    else:
        pytest.skip("Set WHK_API_KEY to use an account, or WHK_TEST_SERVER=local to test offline")


@pytest.fixture
def webhooks_cc_endpoint(
    webhooks_cc: WebhooksCC, request: pytest.FixtureRequest
) -> Iterator[Endpoint]:
    """An endpoint of the `webhooks_cc` client, named after the test and deleted after it."""
    yield from _endpoint_for(request, webhooks_cc)


def _endpoint_for(request: pytest.FixtureRequest, client: WebhooksCC) -> Iterator[Endpoint]:
    # The server counts UTF-16 units.
    name = request.node.name.encode("utf-16-le")[: 2 * _LONGEST_NAME].decode("utf-16-le", "ignore")
    with sdk.temporary_endpoint(client, name) as endpoint:
        yield endpoint
