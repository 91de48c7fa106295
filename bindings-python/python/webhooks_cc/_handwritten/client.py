"""The client of an account, and the ways to get one without a key."""

from webhooks_cc.models import RetryOptions

__all__ = ["RetryOptions"]
