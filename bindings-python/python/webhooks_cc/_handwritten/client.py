"""The client of an account, and the ways to get one without a key."""

from webhooks_cc._handwritten.templates import build_request
from webhooks_cc.models import RetryOptions

__all__ = ["RetryOptions"]


class WebhooksCCMixin:
    build_request = staticmethod(build_request)
