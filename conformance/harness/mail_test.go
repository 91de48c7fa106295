package harness

import (
	"fmt"
	"mime/quotedprintable"
	"net/smtp"
	"path/filepath"
	"strings"
	"testing"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/whktest"
)

// In mail-steps, a sender takes a port, an address and HTML. A reader takes a slug and a tag, and
// prints that mail's code and link. whk reads for Rust.
func TestInteropMail(t *testing.T) {
	server := startServer(t)
	aimAt(t, server)
	t.Setenv("WHK_API_KEY", server.APIKey())
	t.Setenv("PYTHONPATH", filepath.Join(root, "bindings-python/python"))
	client, err := server.Client()
	check(t, err)
	slug, port := whktest.Endpoint(t, client).Slug, fmt.Sprint(server.SMTPPort())
	source := func(name string) string { return filepath.Join(root, "conformance/harness/mail-steps", name) }
	readerInC := compileC(t, source("read.c"))

	senders := map[string]func(to, html string){
		"smtplib":    func(to, html string) { run(t, "python3", source("send.py"), port, to, html) },
		"nodemailer": func(to, html string) { run(t, "node", source("send.mjs"), port, to, html) },
		"net-smtp":   func(to, html string) { sendFromGo(t, port, to, html) },
	}
	readers := map[string]func(tag string) string{
		"Python": func(tag string) string { return run(t, "python3", source("read.py"), slug, tag) },
		"Node":   func(tag string) string { return run(t, "node", source("read.mjs"), slug, tag) },
		"C":      func(tag string) string { return run(t, readerInC, slug, tag) },
		"Go":     func(tag string) string { return readInGo(t, client, slug, tag) },
		"Rust": func(tag string) string {
			wait := []string{filepath.Join(built, "whk"), "emails", "wait", slug, "--tag", tag}
			return run(t, append(wait, "--code")...) + " " + run(t, append(wait, "--link")...)
		},
	}
	for sender, send := range senders {
		// Long enough for quoted-printable to wrap it.
		link := "https://shop.test/confirm?by=" + sender + "&token=" + strings.Repeat("a1B2", 25)
		send(slug+"+"+sender+"@mailhooks.cc", "<p>Order 88231947 of 2027, €1299</p><table><tr><td>Your code</td></tr>"+
			"<tr><td>482 913</td></tr></table>\n.\n<a href=\""+strings.ReplaceAll(link, "&", "&amp;")+"\">Confirm</a>")
		for reader, read := range readers {
			if got := read(sender); got != "482913 "+link {
				t.Errorf("%s read %q in the mail from %s", reader, got, sender)
			}
		}
	}
}

func sendFromGo(t *testing.T, port, to, html string) {
	var message strings.Builder
	message.WriteString("Subject: =?utf-8?q?Caf=C3=A9?=\r\nContent-Type: text/html; charset=utf-8\r\n" +
		"Content-Transfer-Encoding: quoted-printable\r\n\r\n")
	body := quotedprintable.NewWriter(&message)
	fmt.Fprint(body, html)
	check(t, body.Close())
	auth := smtp.PlainAuth("", "any", "password", "127.0.0.1")
	check(t, smtp.SendMail("127.0.0.1:"+port, auth, "hi@shop.test", []string{to}, []byte(message.String())))
}

func readInGo(t *testing.T, client *webhookscc.Client, slug, tag string) string {
	mail, err := client.Emails.WaitFor(t.Context(), slug, webhookscc.EmailQuery{Tag: tag, Subject: "Café"})
	check(t, err)
	code, err := webhookscc.ExtractCode(mail)
	check(t, err)
	link, err := webhookscc.ExtractLink(mail)
	check(t, err)
	return code + " " + link
}
