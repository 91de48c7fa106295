"""Python's part in the credential file's trip."""

import sys

from webhooks_cc import WebhooksCC

if sys.argv[1] == "sandbox":
    print(WebhooksCC.sandbox().registration_id)
else:
    print("yes" if WebhooksCC.connected() else "no")
