import sys

from webhooks_cc import WebhooksCC, extract_code, extract_link

mail = WebhooksCC().emails.wait_for(sys.argv[1], tag=sys.argv[2], subject="Café")
print(extract_code(mail), extract_link(mail))
