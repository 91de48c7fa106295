"""Endpoints with no key and no person, and connecting them to an account later."""

from webhooks_cc.errors import SandboxError
from webhooks_cc.models import ClaimAttempt, SandboxEndpoint

__all__ = ["SandboxClaim", "SandboxEndpoint", "SandboxError"]

SandboxClaim = ClaimAttempt
