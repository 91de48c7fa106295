// The race detector's own records grow with every channel and lock.
//go:build !race

package webhookscc_test

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"testing"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/internal/native"
)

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
