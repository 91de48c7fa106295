from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from webhooks_cc import AsyncWebhooksCC, Endpoint

__all__ = ["temporary_endpoint"]


@asynccontextmanager
async def temporary_endpoint(
    client: AsyncWebhooksCC, name: str | None = None, **options: Any
) -> AsyncIterator[Endpoint]:
    """Creates an endpoint with the options of `endpoints.create`, and deletes it afterwards."""
    endpoint = await client.endpoints.create(name, **options)
    try:
        yield endpoint
    finally:
        await client.endpoints.discard(endpoint.slug)
