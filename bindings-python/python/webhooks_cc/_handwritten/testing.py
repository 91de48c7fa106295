"""Endpoints that last as long as a test."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from webhooks_cc import Duration, Endpoint, WebhooksCC

__all__ = ["temporary_endpoint"]


@contextmanager
def temporary_endpoint(
    client: WebhooksCC,
    name: str | None = None,
    *,
    ephemeral: bool | None = None,
    expires_in: Duration | None = None,
    mock_response: Mapping[str, Any] | None = None,
    response_rules: Sequence[Mapping[str, Any]] | None = None,
) -> Iterator[Endpoint]:
    """Creates an endpoint, and deletes it when the block ends, however it ends."""
    endpoint = client.endpoints.create(
        name,
        ephemeral=ephemeral,
        expires_in=expires_in,
        mock_response=mock_response,
        response_rules=response_rules,
    )
    try:
        yield endpoint
    finally:
        client.endpoints.discard(endpoint.slug)
