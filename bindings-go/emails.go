package webhookscc

import (
	"context"

	"webhooks-cc/go/internal/native"
	"webhooks-cc/go/internal/wire"
)

// AddressOf returns an endpoint's address as the server reported it, with +tag if there is a tag.
func (s *EmailsService) AddressOf(endpoint *Endpoint, tag string) (string, error) {
	return native.Run[string]("WebhooksCC.emails.address", s.handle, endpoint, wire.OrNull(tag))
}

// List lists those of an endpoint's newest mails that match, newest first.
func (s *EmailsService) List(ctx context.Context, slug string, query EmailQuery) ([]*Request, error) {
	return native.Call[[]*Request](ctx, "WebhooksCC.emails.list", s.handle, slug, query.forList())
}

// Latest returns the newest mail that matches, without waiting. The result is nil when there is none.
func (s *EmailsService) Latest(ctx context.Context, slug string, query EmailQuery) (*Request, error) {
	return native.Call[*Request](ctx, "WebhooksCC.emails.latest", s.handle, slug, query.forList())
}

// WaitFor returns the oldest mail that matches, as soon as it arrives.
func (s *EmailsService) WaitFor(ctx context.Context, slug string, query EmailQuery) (*Request, error) {
	return native.Call[*Request](ctx, "WebhooksCC.emails.waitFor", s.handle, slug, query.forWait())
}

// WaitForAll returns the oldest count mails that match, oldest first.
func (s *EmailsService) WaitForAll(ctx context.Context, slug string, count int, query EmailQuery) ([]*Request, error) {
	return native.Call[[]*Request](ctx, "WebhooksCC.emails.waitForAll", s.handle, slug, count, query.forWait())
}

// SendTest has the server capture a sample mail with a code and a link. It counts against the quota.
func (s *EmailsService) SendTest(ctx context.Context, slug, tag string) (*SendTestEmailResult, error) {
	return native.Call[*SendTestEmailResult](ctx, "WebhooksCC.emails.sendTest", s.handle, slug, wire.Object{"tag": wire.OrNull(tag)})
}

// CaptureEmailOptions says what [Client.CaptureEmailDuring] waits for.
type CaptureEmailOptions struct {
	// Query says which mail is wanted. Its Tag is also put in the address.
	Query EmailQuery
	// Count is how many mails to wait for. Default: 1.
	Count int
	// Name is the endpoint's name.
	Name string
}

// CaptureEmailDuring runs action with the address of a new endpoint, returns the mails that it
// causes, oldest first, and deletes the endpoint.
func (c *Client) CaptureEmailDuring(ctx context.Context, action func(address string, endpoint *Endpoint) error, opts CaptureEmailOptions) ([]*Request, error) {
	type inbox struct {
		Address  string    `json:"address"`
		Endpoint *Endpoint `json:"endpoint"`
	}
	query := opts.Query
	options := wire.Extended{Struct: CaptureOptions{
		Timeout: query.Timeout, PollInterval: query.PollInterval, Match: MatchEmail(query), Count: opts.Count, Name: opts.Name,
	}}
	if query.Tag != "" {
		options.More = wire.Object{"tag": query.Tag}
	}
	run := func(in inbox) error { return action(in.Address, in.Endpoint) }
	if action == nil {
		run = nil // The library refuses it.
	}
	return native.Call[[]*Request](ctx, "testing.captureEmailDuring", c.handle, run, options)
}

func (q EmailQuery) forWait() WaitOptions {
	return WaitOptions{Timeout: q.Timeout, PollInterval: q.PollInterval, Since: q.Since, Match: MatchEmail(q)}
}

func (q EmailQuery) forList() wire.Extended {
	options := WaitOptions{Since: q.Since, Match: MatchEmail(q)}
	return wire.Extended{Struct: options, More: wire.Object{"limit": wire.OrNull(q.Limit)}}
}
