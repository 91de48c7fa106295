"""The steps of agent registration, one call each. They never touch the credential file."""

from webhooks_cc.errors import AgentAuthError, PowError

__all__ = ["AgentAuthError", "PowError"]
