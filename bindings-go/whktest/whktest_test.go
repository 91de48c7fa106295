package whktest_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/whktest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// skipper turns a skip into a panic with its message.
type skipper struct{ testing.TB }

func (skipper) Skipf(format string, arguments ...any) { panic(fmt.Sprintf(format, arguments...)) }

func TestClientSkipsWithoutAKeyThoughAConnectionIsSaved(t *testing.T) {
	server := whktest.LocalServer(t, webhookscc.LocalServerOptions{ClaimInterval: -1})
	t.Setenv(webhookscc.APIKeyEnv, "")
	t.Setenv(whktest.ServerEnv, "")
	t.Setenv(webhookscc.BaseURLEnv, server.BaseURL())
	t.Setenv(webhookscc.AgentFileEnv, filepath.Join(t.TempDir(), "agent.json"))
	connection, err := webhookscc.Connect(t.Context(), "ada@example.com")
	check(t, err)
	check(t, server.Approve(t.Context(), connection.UserCode()))
	_, err = connection.Wait(t.Context())
	check(t, err)

	defer func() {
		if message := fmt.Sprint(recover()); !strings.Contains(message, "WHK_API_KEY") || !strings.Contains(message, "WHK_TEST_SERVER=local") {
			t.Errorf("the skip said %s", message)
		}
	}()
	whktest.Client(skipper{t})
}

func TestClientChoosesItsServer(t *testing.T) {
	server := whktest.LocalServer(t)
	t.Setenv(webhookscc.APIKeyEnv, server.APIKey())
	t.Setenv(webhookscc.BaseURLEnv, server.BaseURL())
	t.Setenv(whktest.ServerEnv, "")
	if whktest.Client(t).BaseURL() != server.BaseURL() || whktest.LocalClient(t).BaseURL() == server.BaseURL() {
		t.Error("only Client should follow the variables")
	}
	t.Setenv(whktest.ServerEnv, " Local\r")
	client := whktest.Client(t)
	_, err := client.Usage(t.Context())
	if err != nil || client.BaseURL() == server.BaseURL() {
		t.Errorf("want an embedded server, got %s and %v", client.BaseURL(), err)
	}
}

func TestAnEndpointIsNamedAfterItsTestAndEndsWithIt(t *testing.T) {
	client := whktest.LocalClient(t)
	var endpoint *webhookscc.Endpoint
	t.Run(strings.Repeat("é", 90), func(t *testing.T) {
		endpoint = whktest.Endpoint(t, client)
		check(t, client.Endpoints.Delete(t.Context(), whktest.Endpoint(t, client).Slug))
	})
	if _, err := client.Endpoints.Get(t.Context(), endpoint.Slug); !errors.Is(err, webhookscc.ErrNotFound) {
		t.Errorf("after its test the endpoint gave %v", err)
	}
	if !strings.HasPrefix(endpoint.Name, t.Name()+"/é") {
		t.Errorf("its name is %q", endpoint.Name)
	}
}

func TestAnEndpointsCleanupSurvivesAClosedServer(t *testing.T) {
	server := whktest.LocalServer(t)
	client, err := server.Client()
	check(t, err)
	passed := t.Run("closing", func(t *testing.T) {
		whktest.Endpoint(t, client)
		check(t, server.Close())
	})
	if !passed {
		t.Error("the cleanup failed the test")
	}
}
