package webhookscc_test

import (
	"context"
	"io"
	"net/http"
	"runtime"
	"testing"
	"time"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/agent"
	"webhooks-cc/go/internal/native"
)

func TestAPanicInTheLibraryIsAnError(t *testing.T) {
	fails(t, errorOf(native.Run[any]("diagnostics.panic")), webhookscc.ErrInternal, "asked to panic")
	fails(t, errorOf(native.Call[any](t.Context(), "diagnostics.panicLater")), webhookscc.ErrInternal, "asked to panic")
}

// Each call would go on for an hour, or for many seconds of every core, if it were not stopped.
func TestAnEndedContextEndsTheCall(t *testing.T) {
	a := newAccount(t)
	a.send("unwanted")
	ctx, cancel := context.WithCancel(t.Context())
	wait := webhookscc.WaitOptions{Timeout: time.Hour, Match: func(*webhookscc.Request) bool {
		cancel()
		return false
	}}
	equal(t, errorOf(a.Requests.WaitFor(ctx, a.slug, wait)), context.Canceled)
	equal(t, errorOf(a.Usage(ctx)), context.Canceled)
	equal(t, a.server.Calls().Routes["GET /api/usage"], 0)

	ctx, cancel = context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	hard := &agent.Challenge{Challenge: "hard", Algorithm: agent.Algorithm, Difficulty: 20, Count: 64}
	equal(t, errorOf(agent.Solve(ctx, hard)), context.DeadlineExceeded)
}

func TestAServerOutlivesItsVariable(t *testing.T) {
	url := must(webhookscc.NewLocalServer(t.Context(), webhookscc.LocalServerOptions{})).BaseURL()
	for range 5 {
		runtime.GC()
		response := must(http.Get(url + "/api/usage"))
		io.Copy(io.Discard, response.Body)
		response.Body.Close()
		equal(t, response.StatusCode, http.StatusUnauthorized)
	}
}
