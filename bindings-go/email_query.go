package webhookscc

import (
	"regexp"
	"time"

	"webhooks-cc/go/internal/native"
	"webhooks-cc/go/internal/wire"
)

// An EmailQuery says which mail is wanted. Every field that is set must hold.
type EmailQuery struct {
	// Tag is exactly what follows the + in the recipient.
	Tag string
	// Untagged asks for mail without a tag.
	Untagged bool
	// Subject is part of the subject, in the same case.
	Subject string
	// From is a whole From address, in any case.
	From string
	// To is a whole To, Cc or delivery address, in any case.
	To string
	// The patterns search the subject, or each "Name <address>".
	SubjectPattern, FromPattern, ToPattern *regexp.Regexp
	// Match is a further test.
	Match Matcher
	// Since is the earliest arrival that counts. Default for a wait: five minutes ago.
	Since time.Time
	// Limit is how many of the newest mails List and Latest test. Default: 50 and 100.
	Limit int
	// Timeout is how long a wait lasts. Default: 60 s.
	Timeout time.Duration
	// PollInterval is a wait's pause between polls, where there is no stream.
	PollInterval time.Duration
}

// MatchEmail matches a mail that meets every criterion of the query.
func MatchEmail(query EmailQuery) Matcher {
	email := func(key string, value any) Matcher {
		return builtIn(wire.Object{"type": "email", key: value})
	}
	matchers := []Matcher{builtIn(wire.Object{"type": "email"})}
	if query.Untagged {
		matchers = append(matchers, email("tag", wire.Plain{}))
	}
	for _, part := range []struct {
		key, text string
		pattern   *regexp.Regexp
	}{
		{"tag", query.Tag, nil},
		{"subject", query.Subject, query.SubjectPattern},
		{"from", query.From, query.FromPattern},
		{"to", query.To, query.ToPattern},
	} {
		if part.text != "" {
			matchers = append(matchers, email(part.key, part.text))
		}
		if part.pattern != nil {
			matchers = append(matchers, email(part.key, wire.Object{"regex": part.pattern.String()}))
		}
	}
	return MatchAll(append(matchers, query.Match)...)
}

// ExtractLink returns the URL of the likeliest link in a mail, or "" when it has none.
func ExtractLink(email *Request) (string, error) {
	return native.Run[string]("email.extractLink", email)
}

// ExtractActionLink is [ExtractLink] for a link that confirms, resets, signs in or the like.
func ExtractActionLink(email *Request) (string, error) {
	return native.Run[string]("email.extractLink", email, wire.Object{"actionOnly": true})
}
