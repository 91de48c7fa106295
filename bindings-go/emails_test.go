package webhookscc_test

import (
	"fmt"
	"net/smtp"
	"regexp"
	"testing"
	"time"

	webhookscc "webhooks-cc/go"
)

func (a account) mail(to, subject string) error {
	message := "Subject: " + subject + "\r\n\r\nYour code is 482913.\r\nhttps://shop.test/verify?a=1\r\n"
	return smtp.SendMail(fmt.Sprintf("127.0.0.1:%d", a.server.SMTPPort()), nil, "hi@shop.test", []string{to}, []byte(message))
}

func TestMailIsAwaitedListedAndRendered(t *testing.T) {
	a, ctx := newAccount(t), t.Context()
	equal(t, must(a.Emails.Latest(ctx, a.slug, webhookscc.EmailQuery{})), nil)
	check(a.mail(must(a.Emails.Address(a.slug, "")), "Other"))
	check(a.mail(must(a.Emails.AddressOf(must(a.Endpoints.Get(ctx, a.slug)), "a")), "Welcome"))
	a.send("webhook")

	mail := must(a.Emails.WaitFor(ctx, a.slug, webhookscc.EmailQuery{Tag: "a", SubjectPattern: regexp.MustCompile("(?i)^welcome")}))
	equal(t, must(webhookscc.ExtractCode(mail)), "482913")
	equal(t, must(webhookscc.ExtractActionLink(mail)), "https://shop.test/verify?a=1")
	equal(t, must(a.Emails.WaitForAll(ctx, a.slug, 2, webhookscc.EmailQuery{}))[1].ID, mail.ID)
	equal(t, must(a.Emails.Get(ctx, mail.ID)).Email.Subject, "Welcome")
	equal(t, must(a.Emails.Latest(ctx, a.slug, webhookscc.EmailQuery{Untagged: true})).Email.Subject, "Other")
	equal(t, len(must(a.Emails.List(ctx, a.slug, webhookscc.EmailQuery{Limit: 1}))), 1)
	isOther := func(r *webhookscc.Request) bool { return r.Email.Subject == "Other" }
	equal(t, len(must(a.Emails.List(ctx, a.slug, webhookscc.EmailQuery{Match: isOther}))), 1)
	fails(t, errorOf(a.Emails.WaitFor(ctx, a.slug, webhookscc.EmailQuery{Tag: "b", Timeout: 300 * time.Millisecond})), webhookscc.ErrTimeout, a.slug)

	sent := must(a.Emails.SendTest(ctx, a.slug, "b"))
	rendered := must(a.Emails.Render(ctx, sent.RequestID, webhookscc.RenderEmailOptions{Format: webhookscc.FormatPostmark}))
	equal(t, rendered.Headers["content-type"], "application/json")
}

func TestCaptureEmailDuringTagsTheAddress(t *testing.T) {
	a := newAccount(t)
	action := func(address string, endpoint *webhookscc.Endpoint) error { return a.mail(address, endpoint.Name) }
	options := webhookscc.CaptureEmailOptions{Query: webhookscc.EmailQuery{Tag: "run"}, Name: "Sign-up"}
	mail := must(a.CaptureEmailDuring(t.Context(), action, options))[0].Email
	equal(t, mail.Tag+" "+mail.Subject, "run Sign-up")
}

func TestANilActionAndATimeoutInNanosecondsAreExplained(t *testing.T) {
	a, ctx := newAccount(t), t.Context()
	fails(t, errorOf(a.CaptureEmailDuring(ctx, nil, webhookscc.CaptureEmailOptions{})), webhookscc.ErrInvalidInput, "action")
	fails(t, errorOf(a.Emails.WaitFor(ctx, a.slug, webhookscc.EmailQuery{Timeout: 30})), webhookscc.ErrTimeout, "nanoseconds")
}
