package webhookscc

import (
	"context"
	"time"

	"webhooks-cc/go/internal/native"
	"webhooks-cc/go/internal/wire"
)

// SandboxEndpoint is an endpoint in a sandbox.
type SandboxEndpoint struct {
	Endpoint
	// How many captures it has taken.
	RequestCount int `json:"requestCount"`
	// The limits of its sandbox.
	Limits SandboxLimits `json:"sandbox"`
}

// MarshalJSON writes the shape that the service uses.
func (e SandboxEndpoint) MarshalJSON() ([]byte, error) { return wire.Marshal(e) }

// UnmarshalJSON reads the shape that the service uses.
func (e *SandboxEndpoint) UnmarshalJSON(data []byte) error { return wire.Unmarshal(data, e) }

// SandboxLimits says how much a sandbox may hold, and until when.
type SandboxLimits struct {
	// When the sandbox ends, unless a person claims it.
	ExpiresAt time.Time
	// How many endpoints it may have at once.
	MaxEndpoints int
	// How many captures each endpoint may take.
	RequestLimit int
	// How many captures the whole sandbox has taken.
	BudgetUsed int
	// How many it may take.
	BudgetLimit int
}

type sandboxLimits struct {
	ExpiresAt    time.Time `json:"expiresAt"`
	MaxEndpoints int       `json:"maxEndpoints"`
	RequestLimit int       `json:"requestLimit"`
	Budget       struct {
		Used  int `json:"used"`
		Limit int `json:"limit"`
	} `json:"budget"`
}

// MarshalJSON writes the shape that the service uses.
func (l SandboxLimits) MarshalJSON() ([]byte, error) {
	nested := sandboxLimits{ExpiresAt: l.ExpiresAt, MaxEndpoints: l.MaxEndpoints, RequestLimit: l.RequestLimit}
	nested.Budget.Used, nested.Budget.Limit = l.BudgetUsed, l.BudgetLimit
	return wire.Marshal(nested)
}

// UnmarshalJSON reads the shape that the service uses.
func (l *SandboxLimits) UnmarshalJSON(data []byte) error {
	var nested sandboxLimits
	err := wire.Unmarshal(data, &nested)
	*l = SandboxLimits{nested.ExpiresAt, nested.MaxEndpoints, nested.RequestLimit, nested.Budget.Used, nested.Budget.Limit}
	return err
}

// Connected returns a client for the saved connection, once the server has confirmed that it still
// stands. If there is none, the error is [ErrNotConnected].
func Connected(ctx context.Context, opts ...Option) (*Client, error) {
	client, err := asClient(native.Call[*native.Handle](ctx, "WebhooksCC.connected", settingsOf(opts)))
	if client == nil && err == nil {
		return nil, ErrNotConnected
	}
	return client, err
}

// NewCode replaces the link and the code, and returns the new ones.
func (c *Connection) NewCode(ctx context.Context) (*ClaimAttempt, error) {
	if _, err := native.Call[*native.Handle](ctx, "PendingConnection.restart", c.handle); err != nil {
		return nil, err
	}
	return c.Attempt(), nil
}
