package webhookscc

import (
	"context"
	"errors"
	"iter"

	"webhooks-cc/go/internal/native"
	"webhooks-cc/go/internal/wire"
)

// ListTeam lists the endpoints that are shared with a team, given its id or its name in any case.
func (s *EndpointsService) ListTeam(ctx context.Context, team string) ([]*Endpoint, error) {
	return native.Call[[]*Endpoint](ctx, "WebhooksCC.endpoints.list", s.handle, wire.Object{"team": team})
}

// Subscribe yields every capture that arrives after it returns, or since opts.Since, each once.
//
// The loop ends without an error when ctx ends, when opts.Timeout passes, or when the endpoint is
// deleted. A lost stream is opened again unless opts.MaxReconnectAttempts is negative. The sequence
// can be ranged over once.
func (s *RequestsService) Subscribe(ctx context.Context, slug string, opts SubscribeOptions) iter.Seq2[*Request, error] {
	var changes wire.Object
	if opts.MaxReconnectAttempts < 0 {
		opts.Reconnect, opts.MaxReconnectAttempts, changes = false, 0, wire.Object{"reconnect": false}
	}
	started, err := native.Call[*native.Handle](ctx, "WebhooksCC.requests.subscribe", s.handle, slug, wire.Extended{Struct: opts, More: changes})
	return func(yield func(*Request, error) bool) {
		for request, err := range native.Items[*Request](ctx, "Subscription", true)(started, err) {
			if err != nil && err == ctx.Err() || !yield(request, err) {
				return
			}
		}
	}
}

// WithTemporaryEndpoint runs fn on a new endpoint, and then deletes the endpoint, even if fn fails
// or panics or ctx has ended.
func (c *Client) WithTemporaryEndpoint(ctx context.Context, opts CreateEndpointOptions, fn func(*Endpoint) error) (err error) {
	endpoint, err := c.Endpoints.Create(ctx, opts)
	if err != nil {
		return err
	}
	defer func(slug string) {
		if failure := c.Endpoints.Discard(context.WithoutCancel(ctx), slug); failure != nil {
			err = errors.Join(err, failure)
		}
	}(endpoint.Slug)
	return fn(endpoint)
}

// CaptureDuring runs action on a new endpoint, returns the captures that it causes, oldest first,
// and deletes the endpoint.
func (c *Client) CaptureDuring(ctx context.Context, action func(*Endpoint) error, opts CaptureOptions) ([]*Request, error) {
	return native.Call[[]*Request](ctx, "testing.captureDuring", c.handle, action, opts)
}
