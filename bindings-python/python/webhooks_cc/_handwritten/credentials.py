"""The credential file that every webhooks.cc tool of one user shares."""

from webhooks_cc.models import AgentSlot

__all__ = ["AgentSlot"]
