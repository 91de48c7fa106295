package webhookscc_test

import (
	"context"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	webhookscc "webhooks-cc/go"
)

func TestWaitsHoldNoThreads(t *testing.T) {
	const waits = 5000
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	a := newAccount(t)
	// One watch, so that the test needs one connection and not thousands of file descriptors.
	watch := must(a.Requests.Watch(t.Context(), a.slug, webhookscc.WatchOptions{}))
	a.send("unwanted")
	ctx, cancel := context.WithCancel(t.Context())
	var waiting, ended sync.WaitGroup
	waiting.Add(waits)
	for range waits {
		ended.Go(func() {
			arrive := sync.OnceFunc(waiting.Done)
			defer arrive()
			_, err := watch.WaitFor(ctx, webhookscc.WaitOptions{Timeout: time.Hour, Match: func(*webhookscc.Request) bool {
				arrive()
				return false
			}})
			equal(t, err, context.Canceled)
		})
	}
	waiting.Wait()
	cancel()
	ended.Wait()
	// Go never ends a thread, so this counts the most that it needed, and the library's too.
	threads := len(must(os.ReadDir("/proc/self/task")))
	if t.Logf("%d threads", threads); threads >= 50 {
		t.Fail()
	}
}
