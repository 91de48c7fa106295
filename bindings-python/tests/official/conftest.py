"""Only what the published package has may be used in this folder."""

import pytest

from webhooks_cc import WebhooksCC, temporary_endpoint


@pytest.fixture(scope="session")
def client():
    with WebhooksCC() as client:
        yield client


@pytest.fixture
def endpoint(client):
    with temporary_endpoint(client, "shared test") as endpoint:
        yield endpoint
