"""The awaited twin of each module that waits, such as `webhooks_cc.aio.agent`.

The classes are also in the package's root: `from webhooks_cc import AsyncWebhooksCC`.
"""
