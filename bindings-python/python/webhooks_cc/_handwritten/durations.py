"""Durations. A bare number is milliseconds; text such as `"30s"` and `timedelta` work too."""

from webhooks_cc._types import Duration

__all__ = ["Duration"]
