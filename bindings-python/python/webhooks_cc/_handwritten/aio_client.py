"""What the awaited client shares with the blocking one."""

from webhooks_cc._handwritten.client import WebhooksCCMixin


class AsyncWebhooksCCMixin(WebhooksCCMixin):
    pass
