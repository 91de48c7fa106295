package webhookscc_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/agent"
)

func TestBodiesGoUnchanged(t *testing.T) {
	a := newAccount(t)
	spaced := "{ \"u\": \"a\\/b\",  \"n\": 1.0 }\n"
	a.send(spaced, json.RawMessage(spaced), strings.NewReader(spaced), []byte{0xff, 0xfe, 0}, "\xff\xfe\x00", struct {
		Tag string `json:"tag"`
		ID  int64  `json:"id"`
	}{"<b>", 1<<53 + 1})
	want := []string{spaced, spaced, spaced, "\xff\xfe\x00", "\xff\xfe\x00", `{"tag":"<b>","id":9007199254740993}`}
	for i, request := range must(a.Requests.WaitForAll(t.Context(), a.slug, len(want), webhookscc.WaitOptions{})) {
		equal(t, string(request.BodyBytes()), want[i])
	}
}

func TestARequestSurvivesEncodingJSON(t *testing.T) {
	a := newAccount(t)
	a.send(map[string]int{"n": 1})
	request := must(a.Requests.List(t.Context(), a.slug, webhookscc.ListOptions{Kind: webhookscc.KindHTTP}))[0]
	equal(t, request.Header("CONTENT-type"), "application/json")
	equal(t, request.IsEmail(), false)
	equal(t, time.Since(request.ReceivedAt).Abs() < time.Hour, true)

	data := must(json.Marshal(request))
	var wire, raw map[string]any
	check(errors.Join(json.Unmarshal(data, &wire), json.Unmarshal(request.Raw, &raw)))
	for name, value := range wire {
		equal(t, fmt.Sprint(value), fmt.Sprint(raw[name]))
	}
	var copied webhookscc.Request
	check(json.Unmarshal(data, &copied))
	copied.Raw = request.Raw
	if !reflect.DeepEqual(&copied, request) {
		t.Errorf("got %s, want %s", data, request.Raw)
	}
}

func TestOddMembersCountAsMissing(t *testing.T) {
	var request webhookscc.Request
	check(json.Unmarshal([]byte(`{"_id": "a", "path": 7, "size": "big", "headers": [1], "email": true, "new": 1}`), &request))
	equal(t, fmt.Sprint(request.ID, request.Path, request.IP, request.Size, request.Email == nil), "a/unknown0 true")
	equal(t, strings.Contains(string(request.Raw), `"new"`), true)
}

func TestMockResponsesAndUpdates(t *testing.T) {
	a := newAccount(t)
	mock := webhookscc.MockResponse{Status: 202, Body: `{"ok":true}`, Headers: map[string]string{"x-id": "7"}, Delay: time.Millisecond}
	endpoint := must(a.Endpoints.Update(t.Context(), a.slug, webhookscc.UpdateEndpointOptions{MockResponse: webhookscc.Value(mock)}))
	equal(t, endpoint.MockResponse.Delay, time.Millisecond)
	response := must(a.SendTo(t.Context(), endpoint.URL, webhookscc.SendOptions{}))
	equal(t, fmt.Sprint(response.StatusCode, response.Header["X-Id"], string(response.Body)), `202 [7]{"ok":true}`)

	cleared := webhookscc.UpdateEndpointOptions{MockResponse: webhookscc.Null[webhookscc.MockResponse]()}
	equal(t, must(a.Endpoints.Update(t.Context(), a.slug, cleared)).MockResponse, nil)
}

func TestSandboxLimitsAndClaims(t *testing.T) {
	a := newAccount(t)
	sandbox := must(a.server.Sandbox(t.Context()))
	endpoint := must(sandbox.Endpoints.Create(t.Context()))
	equal(t, [3]int{endpoint.Limits.MaxEndpoints, endpoint.Limits.RequestLimit, endpoint.Limits.BudgetLimit}, [3]int{3, 25, 100})
	equal(t, time.Until(sandbox.ExpiresAt()).Round(time.Hour), 24*time.Hour)
	err := errorOf(sandbox.Endpoints.Get(t.Context(), "absent"))
	fails(t, err, webhookscc.ErrNotFound, "")
	equal(t, as[*webhookscc.SandboxError](t, err).StatusCode, 404)

	connection := must(a.server.Connect(t.Context(), "ada@example.com"))
	old := connection.Attempt()
	renewed := must(connection.NewCode(t.Context()))
	equal(t, renewed.VerificationURI == old.VerificationURI, false)
	check(a.server.Approve(t.Context(), renewed.UserCode))
	client := must(connection.Wait(t.Context()))
	check(a.server.Disconnect(connection.RegistrationID()))
	err = errorOf(client.Usage(t.Context()))
	fails(t, err, webhookscc.ErrUnauthorized, "")
	equal(t, as[*webhookscc.AgentAuthError](t, err).Code, "invalid_grant")
}

func TestErrors(t *testing.T) {
	a := newAccount(t)
	check(a.server.InjectFault(webhookscc.Fault{Path: "/api/usage", Status: 429, Headers: map[string]string{
		"Retry-After": "7", "X-RateLimit-Limit": "60", "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1800000000",
	}}))
	err := errorOf(a.Usage(t.Context()))
	fails(t, err, webhookscc.ErrRateLimited, "retry after 7s")
	equal(t, as[*webhookscc.Error](t, err).RetryAfter, 7*time.Second)
	equal(t, *as[*webhookscc.Error](t, err).RateLimit, webhookscc.RateLimit{Limit: 60, Reset: time.Unix(1800000000, 0)})

	fails(t, errorOf(webhookscc.New(webhookscc.WithAgentFile(""))), webhookscc.ErrMissingAPIKey, "WHK_API_KEY")
	fails(t, errorOf(a.Endpoints.Create(t.Context(), webhookscc.CreateEndpointOptions{Name: "caf\xe9"})), webhookscc.ErrInvalidInput, "name: the text is not UTF-8")
	fails(t, errorOf(a.SendTo(t.Context(), a.server.WebhookURL(), webhookscc.SendOptions{Body: make(chan int)})), webhookscc.ErrInvalidInput, "chan int")
	fails(t, errorOf(new(webhookscc.Client).Usage(t.Context())), webhookscc.ErrInvalidInput, "constructor")
	fails(t, errorOf(agent.Solve(t.Context(), &agent.Challenge{Algorithm: "md5"})), agent.ErrUnsolvable, "md5")

	check(a.server.InjectFault(webhookscc.Fault{Path: "/api/usage", Drop: webhookscc.DropPointBeforeHandling, Times: 9}))
	as[net.Error](t, errorOf(a.Usage(t.Context())))
}

func TestAnswersThatAreNotAPage(t *testing.T) {
	for _, body := range []string{`<html>`, `{"error": "x"}`, `[{"id": "a"}`, `[` + strings.Repeat("[", 100000)} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
		defer server.Close()
		client := must(webhookscc.New(webhookscc.WithAPIKey("whcc_key"), webhookscc.WithBaseURL(server.URL)))
		fails(t, errorOf(client.Requests.List(t.Context(), "slug", webhookscc.ListOptions{})), webhookscc.ErrInvalidResponse, "")
	}
}

func TestACustomHTTPClientIsRefused(t *testing.T) {
	a := newAccount(t, webhookscc.WithHTTPClient(nil))
	fails(t, errorOf(a.server.Client(webhookscc.WithHTTPClient(&http.Client{}))), webhookscc.ErrInvalidInput, "WithProxy and WithCAFile")
	steps := agent.Client{BaseURL: a.server.BaseURL(), HTTPClient: &http.Client{}}
	fails(t, errorOf(steps.Discover(t.Context())), webhookscc.ErrInvalidInput, "Proxy and CAFile")
}

func TestUserAgents(t *testing.T) {
	seen := make(chan string, 2)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen <- r.UserAgent() }))
	defer server.Close()
	agent.Client{BaseURL: server.URL}.Revoke(t.Context(), "token")
	equal(t, <-seen, webhookscc.DefaultClientName+"/"+webhookscc.Version)
	agent.Client{BaseURL: server.URL, UserAgent: "mine/1"}.Revoke(t.Context(), "token")
	equal(t, <-seen, "mine/1")
}

func TestProtocolStepsHideTheirSecrets(t *testing.T) {
	a := newAccount(t)
	steps := agent.Client{BaseURL: a.server.BaseURL()}
	challenge := must(steps.Challenge(t.Context()))
	equal(t, len(must(agent.Solve(t.Context(), challenge))), challenge.Count)
	registration := must(steps.RegisterServiceAuth(t.Context(), "ada@example.com", "my-agent"))
	equal(t, must(steps.PollClaim(t.Context(), registration.ClaimToken)).Status, agent.StatusPending)
	check(a.server.Approve(t.Context(), registration.Claim.UserCode))
	claimed := must(steps.WaitForClaim(t.Context(), registration.ClaimToken, time.Millisecond))
	equal(t, must(a.server.Agents())[0].ClientName, "my-agent")

	var shown bytes.Buffer
	for _, value := range []any{registration, *registration, claimed, a.Client, a.server} {
		fmt.Fprintf(&shown, "%v %+v %#v", value, value, value)
		slog.New(slog.NewJSONHandler(&shown, nil)).Info("", "value", value)
	}
	for _, secret := range []string{registration.ClaimToken, claimed.IdentityAssertion, claimed.Token.AccessToken, a.server.APIKey()} {
		equal(t, strings.Contains(shown.String(), secret), false)
	}
}

func TestHooksAndTokenSources(t *testing.T) {
	a := newAccount(t)
	var log []string
	locked := errors.New("the vault is locked")
	var failure error
	client := must(a.server.Client(
		webhookscc.WithGetAccessToken(func(_ context.Context, need webhookscc.TokenRequest) (string, error) {
			return map[bool]string{false: "whcc_stale", true: a.server.APIKey()}[need.ForceRefresh], failure
		}),
		webhookscc.WithHooks(webhookscc.ClientHooks{
			OnResponse: func(info webhookscc.ResponseHookInfo) { log = append(log, fmt.Sprint(info.Status)) },
			OnError: func(info webhookscc.ErrorHookInfo) {
				log = append(log, fmt.Sprint(errors.Is(info.Error, webhookscc.ErrUnauthorized)))
			},
		}),
	))
	must(client.Usage(t.Context()))
	equal(t, fmt.Sprint(log), "[true 200]")

	failure = locked
	err := errorOf(client.Usage(t.Context()))
	fails(t, err, locked, "vault")
	fails(t, err, webhookscc.ErrUnauthorized, "")
}

func TestTemporaryEndpointsAreAlwaysDeleted(t *testing.T) {
	a := newAccount(t)
	broken := errors.New("broken")
	ctx, cancel := context.WithCancel(t.Context())
	equal(t, a.WithTemporaryEndpoint(ctx, webhookscc.CreateEndpointOptions{}, func(*webhookscc.Endpoint) error {
		cancel()
		return broken
	}), broken)
	equal(t, errorOf(a.CaptureDuring(t.Context(), func(*webhookscc.Endpoint) error { return broken }, webhookscc.CaptureOptions{})), broken)
	func() {
		defer func() { equal(t, recover(), any("boom")) }()
		a.CaptureDuring(t.Context(), func(*webhookscc.Endpoint) error { panic("boom") }, webhookscc.CaptureOptions{})
	}()
	captured := must(a.CaptureDuring(t.Context(), func(endpoint *webhookscc.Endpoint) error {
		must(a.SendTo(t.Context(), endpoint.URL, webhookscc.SendOptions{Method: "PUT"}))
		return errorOf(a.SendTo(t.Context(), endpoint.URL, webhookscc.SendOptions{Body: "wanted"}))
	}, webhookscc.CaptureOptions{Match: webhookscc.MatchMethod("POST")}))
	equal(t, captured[0].Body, "wanted")
	equal(t, len(must(a.Endpoints.List(t.Context()))), 1)
}

func TestFlowStepsChain(t *testing.T) {
	a := newAccount(t)
	flow := a.Flow().SendTemplate(webhookscc.SendOptions{Provider: "stripe", Secret: "whsec_test"}).Cleanup()
	flow.WaitForCapture(webhookscc.WaitOptions{Match: func(r *webhookscc.Request) bool { return r.Method == "POST" }})
	result := must(flow.VerifySignature(webhookscc.VerifyOptions{Provider: "stripe", Secret: "whsec_test"}).Run(t.Context()))
	equal(t, result.Verification.Valid && result.CleanedUp, true)

	broken := a.Flow().ReplayTo("\xff").Cleanup()
	fails(t, errorOf(broken.Run(t.Context())), webhookscc.ErrInvalidInput, "not UTF-8")
}
