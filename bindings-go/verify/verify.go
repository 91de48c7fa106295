// Package verify checks the signatures of webhooks: those of providers, and those of what
// webhooks.cc forwards. It needs no client and no API key.
//
// Every signed timestamp but PayPal's must be within five minutes of the clock, unless the options
// say otherwise.
package verify

import (
	"errors"
	"fmt"
	"time"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/internal/native"
	"webhooks-cc/go/internal/wire"
)

var (
	// ErrEmptyKey means that a whsec_ secret holds no key.
	ErrEmptyKey = errors.New("verify: empty key")
	// ErrCertificateUnavailable means that PayPal's certificate could not be fetched. Answer with a
	// 5xx status, so that PayPal tries again.
	ErrCertificateUnavailable = errors.New("verify: certificate unavailable")
)

// Options hold the key, and the terms on which to judge a request.
type Options struct {
	// The signing secret; for PayPal, the webhook id.
	Secret string
	// The key for Discord and SendGrid.
	PublicKey string
	// The URL that the provider called, for Twilio, Square and HubSpot.
	URL string
	// The HTTP method, for HubSpot. The default is POST.
	Method string
	// The moment to measure age from. The default is the clock; for a capture, pass its ReceivedAt.
	Now time.Time
	// How far a signed timestamp may be from Now. Zero means five minutes.
	Tolerance time.Duration
	// Accept a signature of any age, and so a replayed request too.
	IgnoreAge bool
	// Gives the PEM at one of PayPal's URLs, in place of a download. What it gives is trusted.
	FetchCertificate func(url string) (string, error)
}

// Format prints the fields, and hides the secret.
func (o Options) Format(f fmt.State, verb rune) {
	type shown Options
	if o.Secret != "" {
		o.Secret = "<hidden>"
	}
	fmt.Fprintf(f, fmt.FormatString(f, verb), shown(o))
}

// Result says whether a request is valid, and why not. It never holds the secret or the expected
// signature.
type Result = webhookscc.SignatureCheck

// Providers returns the id of every provider whose signatures can be verified.
func Providers() []string { return webhookscc.VerifyProviders() }

// Signature reports whether a request carries a fresh, genuine signature of the provider. The body
// is the bytes that arrived.
//
// A request that fails gives false and no error. Errors are for mistakes in the call, and for
// [ErrCertificateUnavailable].
func Signature(provider string, body []byte, headers Headers, opts Options) (bool, error) {
	result, err := judge(nil, provider, body, headers, &opts)
	return result.Valid, err
}

// Check is like [Signature], but says why a request fails.
func Check(provider string, body []byte, headers Headers, opts Options) (Result, error) {
	return judge(nil, provider, body, headers, &opts)
}

// A Verifier verifies many requests with keys that are decoded once. It is safe for concurrent use.
type Verifier struct {
	provider string
	keys     *native.Handle
}

// NewVerifier returns a verifier with one or more secrets or public keys. Any one is enough, so an
// old and a new secret can overlap during a rotation.
func NewVerifier(provider string, keys ...string) (*Verifier, error) {
	handle, err := native.Run[*native.Handle]("Keys.new", provider, append([]string{}, keys...))
	if err != nil {
		return nil, classify(err)
	}
	return &Verifier{provider, handle}, nil
}

// Signature is like the function [Signature], with the verifier's keys in place of those in opts.
func (v *Verifier) Signature(body []byte, headers Headers, opts Options) (bool, error) {
	result, err := v.Check(body, headers, opts)
	return result.Valid, err
}

// Check is like the function [Check], with the verifier's keys in place of those in opts.
func (v *Verifier) Check(body []byte, headers Headers, opts Options) (Result, error) {
	return judge(v.keys, v.provider, body, headers, &opts)
}

// The place of the certificate among the texts of [native.Verify].
const certificateText = 5

func judge(keys *native.Handle, provider string, body []byte, headers Headers, o *Options) (Result, error) {
	terms := native.Terms{Now: o.Now, Tolerance: o.Tolerance, HasTolerance: o.Tolerance != 0, IgnoreAge: o.IgnoreAge}
	if o.FetchCertificate != nil {
		terms.Mode = native.Ask
	}
	texts := append(make([]string, 0, 12), provider, o.Secret, o.PublicKey, o.URL, o.Method, "")
	texts = appendValues(texts, headers, namesRead()[provider])
	for {
		json, err := native.Verify(keys, terms, texts, body)
		if json == nil {
			return Result{Valid: err == nil}, classify(err)
		}
		result, url, err := readReport(json)
		if url == "" {
			return result, err
		}
		if texts[certificateText], err = o.FetchCertificate(url); err != nil {
			return Result{}, fmt.Errorf("%w: %w", ErrCertificateUnavailable, err)
		}
		terms.Mode = native.Supplied
	}
}

// readReport gives a failed check, or else the URL of the certificate that the check needs.
func readReport(json []byte) (result Result, url string, err error) {
	var wanted struct {
		URL string `json:"certificateUrl"`
	}
	err = errors.Join(wire.Unmarshal(json, &wanted), wire.Unmarshal(json, &result))
	return result, wanted.URL, err
}

// classify makes an error of the library match this package's own.
func classify(err error) error {
	if err == nil {
		return nil
	}
	if network := new(webhookscc.NetworkError); errors.As(err, &network) {
		return fmt.Errorf("%w: %w", ErrCertificateUnavailable, err)
	}
	if webhookscc.ErrorCode(err) == "empty_key" {
		return fmt.Errorf("%w: %w", ErrEmptyKey, err)
	}
	return err
}
