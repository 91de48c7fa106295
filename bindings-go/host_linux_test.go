package webhookscc_test

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/internal/native"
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

func residentBytes() (pages int) {
	for range 3 {
		debug.FreeOSMemory()
	}
	must(fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), new(int), &pages))
	return pages * os.Getpagesize()
}

func TestMemoryStaysFlat(t *testing.T) {
	a := newAccount(t)
	text := strings.Repeat("x", 1000)
	echo := func(value string) string { return value }
	// Each kind of call moves a kilobyte or more, so a leak in any would come to 20 MB.
	call := func(count int) {
		for i := 0; i < count; i += 4 {
			equal(t, must(native.Call[string](t.Context(), "diagnostics.ask", echo, text)), text)
			equal(t, must(a.server.Client(webhookscc.WithClientName(text))).BaseURL(), a.server.BaseURL())
			fails(t, errorOf(a.Endpoints.Get(t.Context(), text+"/")), webhookscc.ErrInvalidInput, "")
		}
	}
	call(10000)
	before := residentBytes()
	call(100000)
	growth := residentBytes() - before
	if t.Logf("grew by %d KB", growth>>10); growth > 12<<20 {
		t.Fail()
	}
}
