package webhookscc

import (
	"context"
	"sync"

	"webhooks-cc/go/internal/native"
)

// running keeps servers from being collected, and so stopped, while only their URLs are in use.
var running sync.Map

// NewLocalServer starts a server on loopback. It accepts connections from when this returns until
// [LocalServer.Close].
func NewLocalServer(ctx context.Context, opts LocalServerOptions) (*LocalServer, error) {
	server, err := asLocalServer(native.Call[*native.Handle](ctx, "LocalServer.new", opts))
	if err == nil {
		running.Store(server.handle, nil)
	}
	return server, err
}

// Close stops the server. Its ports and its data file are free when this returns.
func (l *LocalServer) Close() error {
	running.Delete(l.handle)
	return native.Err(native.Call[native.Nothing](context.Background(), "LocalServer.close", l.handle))
}
