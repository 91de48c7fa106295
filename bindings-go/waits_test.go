package webhookscc_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	webhookscc "webhooks-cc/go"
)

func TestBuiltInMatchersRunBeforeFunctions(t *testing.T) {
	a := newAccount(t)
	a.send(`{"kind": "a", "n": 1}`, `{"kind": "b", "n": 2}`, `{"kind": "b", "n": 3}`)
	var seen []string
	isThird := func(r *webhookscc.Request) bool {
		seen = append(seen, r.Body)
		return strings.Contains(r.Body, "3")
	}
	both := webhookscc.MatchAll(isThird, webhookscc.MatchAll(webhookscc.MatchBodyPath("kind", "b")))
	request := must(a.Requests.WaitFor(t.Context(), a.slug, webhookscc.WaitOptions{Match: both}))
	equal(t, fmt.Sprint(seen), `[{"kind": "b", "n": 2} {"kind": "b", "n": 3}]`)
	equal(t, both(request), true)

	either := webhookscc.MatchAny(isThird, webhookscc.MatchJSONField("n", 2))
	equal(t, must(a.Requests.WaitFor(t.Context(), a.slug, webhookscc.WaitOptions{Match: either})).Body, `{"kind": "b", "n": 2}`)
	equal(t, [2]bool{webhookscc.MatchAll()(request), webhookscc.MatchAny()(request)}, [2]bool{true, false})
	invalid := webhookscc.WaitOptions{Match: webhookscc.MatchBodySubset(make(chan int))}
	fails(t, errorOf(a.Requests.WaitFor(t.Context(), a.slug, invalid)), webhookscc.ErrInvalidInput, "subset")
}

func TestATimeoutExplainsItself(t *testing.T) {
	a := newAccount(t)
	a.send(`{"state": "paid"}`, `{"state": "open"}`)
	wait := webhookscc.WaitOptions{Match: webhookscc.MatchBodyPath("state", "paid"), Timeout: 50 * time.Millisecond}
	timeout := &webhookscc.TimeoutError{}
	// On a busy machine the time may run out before both have been read.
	for timeout.Arrived < 2 && wait.Timeout < time.Minute {
		wait.Timeout *= 2
		timeout = as[*webhookscc.TimeoutError](t, errorOf(a.Requests.WaitForAll(t.Context(), a.slug, 2, wait)))
	}
	fails(t, timeout, webhookscc.ErrTimeout, "2 captures arrived")
	equal(t, timeout.After, wait.Timeout)
	equal(t, timeout.Partial[0].Body, `{"state": "paid"}`)
	equal(t, strings.Contains(timeout.NearestMisses[0].Reason, "open"), true)
	equal(t, os.IsTimeout(timeout), true)
}

func TestSubscribeStartsWhenCalled(t *testing.T) {
	a := newAccount(t)
	a.send("before")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	captures := a.Requests.Subscribe(ctx, a.slug, webhookscc.SubscribeOptions{})
	a.send("one", "two")
	var bodies []string
	for request, err := range captures {
		if bodies = append(bodies, must(request, err).Body); len(bodies) == 2 {
			cancel()
		}
	}
	equal(t, fmt.Sprint(bodies), "[one two]")
}

func TestSubscribeReconnectsUnlessToldNotTo(t *testing.T) {
	for attempts, want := range map[int]string{0: "[one reconnect 1 two]", -1: "[one]"} {
		a := newAccount(t)
		var log []string
		options := webhookscc.SubscribeOptions{
			MaxReconnectAttempts: attempts,
			OnReconnect: func(attempt int) {
				log = append(log, fmt.Sprint("reconnect ", attempt))
				a.send("two")
			},
		}
		captures := a.Requests.Subscribe(t.Context(), a.slug, options)
		a.send("one")
		for request, err := range captures {
			if err != nil {
				break
			}
			if log = append(log, request.Body); request.Body == "two" {
				break
			}
			check(a.server.CutStreams())
		}
		equal(t, fmt.Sprint(log), want)
	}
}

func TestSequencesYieldTheirErrorOnce(t *testing.T) {
	a := newAccount(t)
	var failures []error
	for _, err := range a.Requests.Subscribe(t.Context(), "absent", webhookscc.SubscribeOptions{}) {
		failures = append(failures, err)
	}
	for _, err := range a.Requests.All(t.Context(), "absent", webhookscc.PageOptions{}) {
		failures = append(failures, err)
	}
	equal(t, len(failures), 2)
	for _, err := range failures {
		fails(t, err, webhookscc.ErrNotFound, "")
	}
}

func TestPages(t *testing.T) {
	a := newAccount(t)
	a.send("1", "2", "3", "4", "5")
	page := must(a.Requests.ListPage(t.Context(), a.slug, webhookscc.PageOptions{Limit: 2}))
	equal(t, fmt.Sprint(len(page.Items), page.HasMore), "2 true")
	bodies := ""
	for request, err := range a.Requests.All(t.Context(), a.slug, webhookscc.PageOptions{Limit: 2}) {
		bodies += must(request, err).Body
	}
	equal(t, bodies, "54321")
}

func TestAFailedWaitTakesNothingFromAWatch(t *testing.T) {
	a := newAccount(t)
	watch := must(a.Requests.Watch(t.Context(), a.slug, webhookscc.WatchOptions{}))
	a.send("first", "second")
	func() {
		defer func() { equal(t, recover(), any("boom")) }()
		watch.WaitFor(t.Context(), webhookscc.WaitOptions{Match: func(*webhookscc.Request) bool { panic("boom") }})
	}()
	equal(t, must(watch.WaitFor(t.Context(), webhookscc.WaitOptions{})).Body, "first")
	equal(t, must(watch.WaitFor(t.Context(), webhookscc.WaitOptions{})).Body, "second")
}
