// Package whktest gives tests a client, an endpoint or a server that is cleaned up after them.
//
// Nothing here reads the credential file unless an option names one.
package whktest

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	webhookscc "webhooks-cc/go"
)

// ServerEnv is the variable that, set to "local", makes [Client] use an embedded server.
const ServerEnv = "WHK_TEST_SERVER"

// Client returns a client of the account whose key is in WHK_API_KEY or in opts, or of an embedded
// server when WHK_TEST_SERVER is "local". With neither, it skips the test.
func Client(t testing.TB, opts ...webhookscc.Option) *webhookscc.Client {
	t.Helper()
	switch server := strings.TrimSpace(os.Getenv(ServerEnv)); {
	case strings.EqualFold(server, "local"):
		return LocalClient(t, opts...)
	case server != "":
		t.Fatalf("whktest: %s is %q; set it to local, or unset it", ServerEnv, server)
	}
	client, err := webhookscc.New(append([]webhookscc.Option{webhookscc.WithAgentFile("")}, opts...)...)
	if errors.Is(err, webhookscc.ErrMissingAPIKey) {
		t.Skipf("whktest: set %s, or %s=local for the embedded server", webhookscc.APIKeyEnv, ServerEnv)
	}
	check(t, err)
	t.Cleanup(func() { check(t, client.Close()) })
	return client
}

// LocalServer starts an embedded server, with the last of opts if there are any.
func LocalServer(t testing.TB, opts ...webhookscc.LocalServerOptions) *webhookscc.LocalServer {
	t.Helper()
	server, err := webhookscc.NewLocalServer(context.Background(), last(opts))
	check(t, err)
	t.Cleanup(func() { check(t, server.Close()) })
	return server
}

// LocalClient returns a client of a new embedded server, whatever the environment says.
func LocalClient(t testing.TB, opts ...webhookscc.Option) *webhookscc.Client {
	t.Helper()
	client, err := LocalServer(t).Client(opts...)
	check(t, err)
	return client
}

// Endpoint creates an endpoint, with the last of opts if there are any. Unless they name it, it is
// named after the test.
func Endpoint(t testing.TB, client *webhookscc.Client, opts ...webhookscc.CreateEndpointOptions) *webhookscc.Endpoint {
	t.Helper()
	options := last(opts)
	if options.Name == "" {
		options.Name = nameOf(t)
	}
	endpoint, err := client.Endpoints.Create(context.Background(), options)
	check(t, err)
	slug := endpoint.Slug
	t.Cleanup(func() {
		err := client.Endpoints.Discard(context.Background(), slug)
		// A test may close its server itself.
		if unreachable := (*webhookscc.NetworkError)(nil); errors.As(err, &unreachable) {
			t.Logf("whktest: the endpoint %s was not deleted: %v", slug, err)
			return
		}
		check(t, err)
	})
	return endpoint
}

// nameOf fits a test's name into the service's 100 characters, however it counts them.
func nameOf(t testing.TB) string {
	name := t.Name()
	return strings.ToValidUTF8(name[:min(len(name), 100)], "")
}

func last[T any](all []T) (value T) {
	if len(all) > 0 {
		return all[len(all)-1]
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
