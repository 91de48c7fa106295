// Package agent has the steps of agent registration, one call each.
//
// [webhookscc.NewSandbox] and [webhookscc.Connect] run them in order and keep the result. On their
// own, the steps never touch the credential file.
package agent

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/internal/native"
	"webhooks-cc/go/internal/wire"
)

// AuthError is the refusal of a step.
type AuthError = webhookscc.AgentAuthError

// ErrUnsolvable means that a proof-of-work challenge was refused.
var ErrUnsolvable = webhookscc.ErrUnsolvable

// Client says which server the steps talk to, and how. Its zero value is ready to use.
type Client struct {
	// The app's URL. Default: WHK_BASE_URL, WHK_API_URL, then https://webhooks.cc.
	BaseURL string
	// Must be nil: this package does not use net/http's transport. See Proxy and CAFile.
	HTTPClient *http.Client
	// The time allowed for each request. Default: 30 s.
	Timeout time.Duration
	// The User-Agent header. Default: webhooks-cc-go and its version.
	UserAgent string
	// A proxy URL. Default: HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY.
	Proxy string `wire:"secret"`
	// A PEM file of certificate authorities to trust besides the system's.
	CAFile string
}

// Format prints the client without its proxy, whose URL can hold a password.
func (c Client) Format(out fmt.State, _ rune) { fmt.Fprint(out, wire.Redacted(c)) }

// LogValue does the same for log/slog.
func (c Client) LogValue() slog.Value { return slog.StringValue(wire.Redacted(c)) }

func (c Client) options() wire.Object {
	return wire.Object{
		"baseUrl":    wire.OrNull(c.BaseURL),
		"httpClient": native.RefuseHTTPClient(c.HTTPClient, "the Proxy and CAFile fields"),
		"timeout":    wire.OrNull(c.Timeout),
		"userAgent":  wire.OrNull(c.UserAgent),
		"proxy":      wire.OrNull(c.Proxy),
		"caFile":     wire.OrNull(c.CAFile),
	}
}

func (c Client) named(clientName string) wire.Object {
	options := c.options()
	options["clientName"] = wire.OrNull(clientName)
	return options
}

// RegisterAnonymous fetches a challenge, solves it and registers for the sandbox. A person sees
// clientName when they connect the agent; "" is the default name.
func (c Client) RegisterAnonymous(ctx context.Context, clientName string) (*AnonymousRegistration, error) {
	return native.Call[*AnonymousRegistration](ctx, "agent.registerAnonymous", c.named(clientName))
}

// RegisterServiceAuth registers for the account of email, whose owner must then approve.
func (c Client) RegisterServiceAuth(ctx context.Context, email, clientName string) (*ServiceAuthRegistration, error) {
	return native.Call[*ServiceAuthRegistration](ctx, "agent.registerServiceAuth", email, c.named(clientName))
}

// WaitForClaim polls every interval (0 is 5 s) until the person answers, through network faults,
// 5xx, 429 and slow_down. It gives up when ctx ends, or after 15 minutes.
func (c Client) WaitForClaim(ctx context.Context, claimToken string, interval time.Duration) (*Claimed, error) {
	options := c.options()
	options["requestTimeout"], options["timeout"] = options["timeout"], nil
	options["interval"] = wire.OrNull(interval.Seconds())
	return native.Call[*Claimed](ctx, "agent.waitForClaim", claimToken, options)
}

// Solve finds the challenge's nonces, on all cores.
func Solve(ctx context.Context, challenge *Challenge) ([]string, error) {
	return native.Call[[]string](ctx, "agent.solveChallenge", challenge)
}

// CheckChallenge returns an [ErrUnsolvable] if Solve would refuse the challenge.
func CheckChallenge(challenge *Challenge) error {
	return native.Err(native.Run[native.Nothing]("agent.checkChallenge", challenge))
}
