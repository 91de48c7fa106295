package webhookscc

import (
	"net/http"

	"webhooks-cc/go/internal/native"
	"webhooks-cc/go/internal/wire"
)

// DefaultClientName is the agent's name unless [WithClientName] gives another.
const DefaultClientName = "webhooks-cc-go"

// An Option configures a client, a sandbox or a connection.
type Option func(wire.Object)

func set[T any](name string, value T) Option {
	return func(settings wire.Object) { settings[name] = wire.OrNull(value) }
}

func settingsOf(opts []Option) wire.Object {
	settings := wire.Object{}
	for _, opt := range opts {
		if opt != nil {
			opt(settings)
		}
	}
	return settings
}

// WithAgentFile sets where registrations are kept between runs; "" keeps them in memory only.
// Default: the file that every webhooks.cc tool of this user shares.
func WithAgentFile(path string) Option {
	if path == "" {
		return set("credentialsFile", wire.Plain{Value: false})
	}
	return set("credentialsFile", path)
}

// WithHTTPClient makes the call that is given it fail, unless client is nil: this package does not
// use net/http's transport.
//
// Deprecated: Use [WithProxy], [WithCAFile] and [WithTimeout], or test against a [LocalServer].
func WithHTTPClient(client *http.Client) Option {
	return set("httpClient", native.RefuseHTTPClient(client, "WithProxy and WithCAFile"))
}
