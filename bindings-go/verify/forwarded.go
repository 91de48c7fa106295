package verify

import (
	"encoding/json"
	"time"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/internal/native"
)

// Error says why a forwarded delivery was refused. Any other error is a mistake in the call.
type Error = webhookscc.VerificationError

// The codes of an [Error], in the order in which they are checked.
const (
	CodeMissingHeaders      = "missing_headers"
	CodeTimestampOutOfRange = "timestamp_out_of_range"
	CodeInvalidSignature    = "invalid_signature"
	CodeInvalidPayload      = "invalid_payload"
)

// An Option changes how old a forwarded delivery may be.
type Option func(*native.Terms)

// WithTolerance sets how far the signed timestamp may be from now. The default is five minutes.
func WithTolerance(tolerance time.Duration) Option {
	return func(t *native.Terms) { t.Tolerance, t.HasTolerance = tolerance, true }
}

// WithNow measures age from now instead of the clock.
func WithNow(now time.Time) Option {
	return func(t *native.Terms) { t.Now = now }
}

// WithIgnoreAge accepts a delivery of any age, and so a replayed one too.
func WithIgnoreAge() Option {
	return func(t *native.Terms) { t.IgnoreAge = true }
}

// Event is a capture that was forwarded as JSON.
type Event struct {
	// The webhook-id header. Retries repeat it, so it tells a duplicate from a new delivery.
	ID string `json:"-"`
	// email.received or request.received.
	Type string `json:"type"`
	// When the event happened, in ISO 8601.
	Timestamp string `json:"timestamp"`
	// The email or the request.
	Data json.RawMessage `json:"data"`
}

// Relayed is what webhooks.cc adds to a request that it forwards as received.
type Relayed = webhookscc.RelayedRequestInfo

// ForwardedEmail verifies a forwarded email, and returns its email.received event.
func ForwardedEmail(body []byte, headers Headers, secret string, opts ...Option) (*Event, error) {
	return event("email", body, headers, secret, opts)
}

// ForwardedRequest verifies a request that was forwarded as JSON, and returns its event.
func ForwardedRequest(body []byte, headers Headers, secret string, opts ...Option) (*Event, error) {
	return event("request", body, headers, secret, opts)
}

// ForwardedJSON verifies any forwarded JSON, such as the output of a body template.
func ForwardedJSON(body []byte, headers Headers, secret string, opts ...Option) (json.RawMessage, error) {
	return forwarded("json", body, headers, secret, opts)
}

// RelayedRequest verifies a request that was forwarded as received. Retries keep its time, so any
// age passes.
func RelayedRequest(body []byte, headers Headers, secret string) (*Relayed, error) {
	return decode[Relayed](forwarded("relayed", body, headers, secret, nil))
}

func event(kind string, body []byte, headers Headers, secret string, opts []Option) (*Event, error) {
	e, err := decode[Event](forwarded(kind, body, headers, secret, opts))
	if err == nil {
		e.ID = appendValues(nil, headers, []string{"Webhook-Id"})[0]
	}
	return e, err
}

func forwarded(kind string, body []byte, headers Headers, secret string, opts []Option) ([]byte, error) {
	terms := native.Terms{Mode: native.Forwarded}
	for _, set := range opts {
		set(&terms)
	}
	texts := appendValues([]string{kind, secret, "", "", "", ""}, headers, namesRead()[forwardedNames])
	text, err := native.Verify(nil, terms, texts, body)
	return text, classify(err)
}

func decode[T any](text []byte, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	value := new(T)
	if err := json.Unmarshal(text, value); err != nil {
		return nil, err
	}
	return value, nil
}
