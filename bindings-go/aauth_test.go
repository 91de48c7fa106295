package webhookscc_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/aauth"
)

func TestAResourceLetsInOnlySignedRequests(t *testing.T) {
	provider := newAccount(t).server.BaseURL()
	resource := httptest.NewUnstartedServer(nil)
	verifier := must(aauth.NewAgentVerifier(aauth.AgentVerifierOptions{
		TrustedIssuers: []string{provider}, Authorities: []string{resource.Listener.Addr().String()},
	}))
	resource.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		parts := aauth.RequestParts{Headers: r.Header, Body: must(io.ReadAll(r.Body))}
		if verdict := must(verifier.Verify(r.Context(), r.Method, r.RequestURI, parts)); verdict.Agent != nil {
			io.WriteString(w, verdict.Agent.Agent)
		} else {
			w.WriteHeader(verdict.Refusal.Status)
		}
	})
	resource.Start()
	defer resource.Close()

	agent := must(aauth.NewSigningAgent(provider, aauth.SigningAgentOptions{KeyFile: filepath.Join(t.TempDir(), "key.json")}))
	name := must(agent.Enroll(t.Context())).Agent
	for _, body := range []any{nil, []byte{0, 255}, map[string]int{"n": 1}} {
		answer := must(agent.Request(t.Context(), "POST", resource.URL+"/items?q=1", aauth.RequestParts{Body: body}))
		equal(t, string(answer.Body), name)
	}
	unsigned := must(http.Get(resource.URL))
	defer unsigned.Body.Close()
	equal(t, unsigned.StatusCode, http.StatusUnauthorized)
}

func TestAnIdentityAssertionConnectsUntilItIsRevoked(t *testing.T) {
	server := newAccount(t).server
	provider := must(server.IdentityProvider())
	assertion := must(provider.Mint("new@example.com", webhookscc.AssertionOptions{}))
	t.Setenv("WHK_AGENT_FILE", filepath.Join(t.TempDir(), "agent.json"))
	client := must(webhookscc.ConnectWithIdentityAssertion(t.Context(), assertion, webhookscc.WithBaseURL(server.BaseURL())))
	equal(t, must(client.Usage(t.Context())).Used, 0)

	check(provider.Revoke(t.Context(), "new@example.com"))
	equal(t, errorOf(client.Usage(t.Context())) != nil, true)
}
