package harness

import (
	"cmp"
	"errors"
	"strings"
	"testing"
	"time"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/agent"
)

func TestGoScenarios(t *testing.T) {
	runScenarios(t, func(t *testing.T) runner {
		w := &world{t: t, server: startServer(t)}
		aimAt(t, w.server)
		client, err := w.server.Client()
		check(t, err)
		w.client = client
		return func(s step) (any, map[string]any) {
			result, err := w.take(s)
			if err != nil {
				return nil, describe(err)
			}
			return convert[any](t, result), nil
		}
	})
}

type world struct {
	t       *testing.T
	server  *webhookscc.LocalServer
	client  *webhookscc.Client
	sandbox *webhookscc.Sandbox
	pending *webhookscc.Connection
	watch   *webhookscc.Watch
}

// hold keeps an object that a call returned.
func hold[T any](place **T) func(*T, error) (any, error) {
	return func(object *T, err error) (any, error) {
		if errors.Is(err, webhookscc.ErrNotConnected) {
			return nil, nil
		}
		*place = cmp.Or(object, *place)
		return true, err
	}
}

func milliseconds(value any) time.Duration {
	number, _ := value.(float64)
	return time.Duration(number) * time.Millisecond
}

func waitOptions(options map[string]any) webhookscc.WaitOptions {
	wait := webhookscc.WaitOptions{Timeout: milliseconds(options["timeout"])}
	match, _ := options["match"].(map[string]any)
	if method, ok := match["method"].(string); ok {
		wait.Match = webhookscc.MatchMethod(method)
	}
	if part, ok := match["bodyContains"].(string); ok {
		wait.Match = func(r *webhookscc.Request) bool { return strings.Contains(r.Body, part) }
	}
	return wait
}

func (w *world) take(s step) (any, error) {
	t, ctx, args := w.t, w.t.Context(), append(s.Args, nil)
	text, _ := args[0].(string)
	switch s.Call {
	case "WebhooksCC.new":
		retry, _ := s.Options["retry"].(map[string]any)
		return hold(&w.client)(webhookscc.New(
			webhookscc.WithAPIKey(convert[string](t, s.Options["apiKey"])),
			webhookscc.WithRetry(webhookscc.RetryOptions{
				MaxAttempts: convert[int](t, retry["maxAttempts"]),
				Backoff:     milliseconds(retry["backoff"]),
			}),
		))
	case "WebhooksCC.sandbox":
		return hold(&w.sandbox)(webhookscc.NewSandbox(ctx))
	case "WebhooksCC.connect":
		return hold(&w.pending)(webhookscc.Connect(ctx, text))
	case "WebhooksCC.connected":
		return hold(&w.client)(webhookscc.Connected(ctx))
	case "server.approve":
		return nil, w.server.Approve(ctx, text)
	case "server.decline":
		return nil, w.server.Decline(ctx, text)
	case "server.disconnect":
		return nil, w.server.Disconnect(text)
	case "server.advanceClock":
		return nil, w.server.AdvanceClock(milliseconds(args[0]))
	case "server.injectFault":
		return nil, w.server.InjectFault(convert[webhookscc.Fault](t, s.Options))
	case "server.calls":
		return w.server.Calls(), nil
	case "server.apiKey":
		return w.server.APIKey(), nil
	case "sandbox.registrationId":
		return w.sandbox.RegistrationID(), nil
	case "sandbox.claim":
		return w.sandbox.Claim(ctx, text)
	case "sandbox.waitForClaim":
		return hold(&w.client)(w.sandbox.WaitForClaim(ctx))
	case "sandbox.endpoints.create":
		return w.sandbox.Endpoints.Create(ctx)
	case "sandbox.endpoints.list":
		return w.sandbox.Endpoints.List(ctx)
	case "sandbox.endpoints.get":
		return w.sandbox.Endpoints.Get(ctx, text)
	case "sandbox.endpoints.delete":
		return nil, w.sandbox.Endpoints.Delete(ctx, text)
	case "sandbox.requests.list":
		return w.sandbox.Requests.List(ctx, text, webhookscc.SandboxListOptions{})
	case "sandbox.requests.waitFor":
		return w.sandbox.Requests.WaitFor(ctx, text, waitOptions(s.Options))
	case "pending.userCode":
		return w.pending.Attempt().UserCode, nil
	case "pending.registrationId":
		return w.pending.RegistrationID(), nil
	case "pending.wait":
		return hold(&w.client)(w.pending.Wait(ctx))
	case "client.usage":
		return w.client.Usage(ctx)
	case "client.sendTo":
		response, err := w.client.SendTo(ctx, text, convert[webhookscc.SendOptions](t, s.Options))
		if err != nil {
			return nil, err
		}
		return map[string]any{"status": response.StatusCode, "body": string(response.Body)}, nil
	case "client.endpoints.create":
		return w.client.Endpoints.Create(ctx, convert[webhookscc.CreateEndpointOptions](t, s.Options))
	case "client.endpoints.list":
		return w.client.Endpoints.List(ctx)
	case "client.endpoints.get":
		return w.client.Endpoints.Get(ctx, text)
	case "client.endpoints.update":
		return w.client.Endpoints.Update(ctx, text, convert[webhookscc.UpdateEndpointOptions](t, s.Options))
	case "client.endpoints.delete":
		return nil, w.client.Endpoints.Delete(ctx, text)
	case "client.requests.list":
		return w.client.Requests.List(ctx, text, webhookscc.ListOptions{})
	case "client.requests.get":
		return w.client.Requests.Get(ctx, text)
	case "client.requests.clear":
		return nil, w.client.Requests.Clear(ctx, text, webhookscc.ClearOptions{})
	case "client.requests.waitFor":
		return w.client.Requests.WaitFor(ctx, text, waitOptions(s.Options))
	case "client.requests.waitForAll":
		return w.client.Requests.WaitForAll(ctx, text, convert[int](t, args[1]), waitOptions(s.Options))
	case "client.requests.watch":
		return hold(&w.watch)(w.client.Requests.Watch(ctx, text, webhookscc.WatchOptions{}))
	case "watch.waitFor":
		return w.watch.WaitFor(ctx, waitOptions(s.Options))
	case "client.destinations.create":
		input := convert[webhookscc.DestinationInput](t, s.Options)
		input.Retry = webhookscc.Value(1000 * milliseconds(s.Options["retrySeconds"]))
		input.Delay = webhookscc.Value(1000 * milliseconds(s.Options["delaySeconds"]))
		return w.client.Destinations.Create(ctx, text, input)
	case "client.destinations.list":
		return w.client.Destinations.List(ctx, text, webhookscc.ListDestinationsOptions{})
	case "client.destinations.delete":
		return nil, w.client.Destinations.Delete(ctx, text, convert[string](t, args[1]))
	case "client.forwarding.deliveries":
		return w.client.Forwarding.Deliveries(ctx, text, webhookscc.ListDeliveriesOptions{})
	case "client.forwarding.redeliver":
		return w.client.Forwarding.Redeliver(ctx, text, webhookscc.RedeliverOptions{})
	case "agent.discover":
		return agent.Client{BaseURL: w.server.BaseURL()}.Discover(ctx)
	case "agent.registerAnonymous":
		return agent.Client{BaseURL: w.server.BaseURL()}.RegisterAnonymous(ctx, "")
	case "agent.exchange":
		return agent.Client{BaseURL: w.server.BaseURL()}.Exchange(ctx, text)
	}
	t.Fatalf("the Go runner has no %s", s.Call)
	return nil, nil
}

// describe finds an error's kind as a user would, with errors.Is and errors.As.
func describe(err error) map[string]any {
	var (
		refusal *webhookscc.Error
		sandbox *webhookscc.SandboxError
		step    *agent.AuthError
	)
	kind, status := "", 0
	switch {
	case errors.As(err, &refusal):
		kind, status = "api", refusal.StatusCode
	case errors.As(err, &sandbox):
		kind, status = "sandbox", sandbox.StatusCode
	case errors.As(err, &step):
		kind, status = "agent_auth", step.Status
	}
	for name, sentinel := range map[string]error{
		"unauthorized":  webhookscc.ErrUnauthorized,
		"not_found":     webhookscc.ErrNotFound,
		"rate_limited":  webhookscc.ErrRateLimited,
		"timeout":       webhookscc.ErrTimeout,
		"invalid_input": webhookscc.ErrInvalidInput,
	} {
		if (kind == "" || kind == "api") && errors.Is(err, sentinel) {
			kind = name
		}
	}
	return map[string]any{"kind": kind, "status": float64(status), "code": webhookscc.ErrorCode(err), "text": err.Error()}
}
