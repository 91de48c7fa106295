import smtplib
import sys
from email.message import EmailMessage

port, to, html = sys.argv[1:]
message = EmailMessage()
message["From"], message["To"], message["Subject"] = "hi@shop.test", to, "Café"
message.set_content(html, subtype="html", charset="iso-8859-15", cte="quoted-printable")
message.add_attachment(b"%PDF-", maintype="application", subtype="pdf", filename="terms.pdf")
with smtplib.SMTP("127.0.0.1", int(port), "localhost") as mailer:
    mailer.login("any", "password")
    mailer.send_message(message)
