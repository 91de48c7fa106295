package webhookscc_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/whktest"
)

func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "WHK_") && !strings.HasSuffix(name, "_DIR") {
			os.Unsetenv(name)
		}
	}
	m.Run()
}

// account is a server, a client of it and an endpoint.
type account struct {
	*webhookscc.Client
	t      *testing.T
	server *webhookscc.LocalServer
	slug   string
}

func newAccount(t *testing.T, opts ...webhookscc.Option) account {
	server := whktest.LocalServer(t, webhookscc.LocalServerOptions{PowDifficulty: 8, ClaimInterval: -1})
	client := must(server.Client(opts...))
	return account{client, t, server, must(client.Endpoints.Create(t.Context(), webhookscc.CreateEndpointOptions{})).Slug}
}

func (a account) send(bodies ...any) {
	for _, body := range bodies {
		must(a.Endpoints.Send(a.t.Context(), a.slug, webhookscc.SendOptions{Body: body}))
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

// fails checks that err is target, and that its text has the part.
func fails(t *testing.T, err, target error, part string) {
	t.Helper()
	if !errors.Is(err, target) || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want %v with %q", err, target, part)
	}
}

func as[T error](t *testing.T, err error) (found T) {
	t.Helper()
	if !errors.As(err, &found) {
		t.Fatalf("got %#v, want a %T", err, found)
	}
	return found
}
