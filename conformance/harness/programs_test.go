// Package harness runs the checks that involve whole programs: the scenarios, vectors and samples
// of Go and C, and the credential file's trip through every language.
//
// It is in Go because C has neither JSON nor a test runner. `cargo xtask test go`, `test c` and
// `test interop` build what it needs and run their share.
package harness

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/whktest"
)

var (
	root, _ = filepath.Abs("../..")
	// built is where Cargo leaves the debug build.
	built = cmp.Or(os.Getenv("WHK_BUILD_DIR"), filepath.Join(root, "target/debug"))
)

func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "WHK_") && !strings.HasSuffix(name, "_DIR") {
			os.Unsetenv(name)
		}
	}
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

// find lists the files of the repository that fit the patterns, and insists on some.
func find(t *testing.T, patterns ...string) (paths []string) {
	t.Helper()
	for _, pattern := range patterns {
		found, err := filepath.Glob(filepath.Join(root, pattern))
		check(t, err)
		paths = append(paths, found...)
	}
	if len(paths) == 0 {
		t.Fatalf("nothing fits %v", patterns)
	}
	return paths
}

// startServer starts a server whose proof of work and claim polls take no time.
func startServer(t *testing.T) *webhookscc.LocalServer {
	return whktest.LocalServer(t, webhookscc.LocalServerOptions{PowDifficulty: 8, ClaimInterval: -1})
}

// aimAt points the programs that the test starts at the server, with a credential file of their own.
func aimAt(t *testing.T, server *webhookscc.LocalServer) {
	t.Setenv("WHK_BASE_URL", server.BaseURL())
	t.Setenv("WHK_WEBHOOK_URL", server.WebhookURL())
	t.Setenv("WHK_AGENT_FILE", filepath.Join(t.TempDir(), "agent.json"))
}

func command(t *testing.T, words ...string) *exec.Cmd {
	// Not the test's context, which ends before a cleanup can see how the program exits.
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	program := exec.CommandContext(ctx, words[0], words[1:]...)
	program.Stderr = t.Output()
	return program
}

// run runs a program to a successful end and returns what it printed.
func run(t *testing.T, words ...string) string {
	t.Helper()
	output, err := command(t, words...).Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", words[0], err, output)
	}
	return strings.TrimSpace(string(output))
}

// compileC builds a program with the address and undefined-behaviour sanitizers. A leak fails it.
func compileC(t *testing.T, sources ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	words := strings.Fields("cc -std=c11 -D_POSIX_C_SOURCE=200809L -g -Wall -Wextra -Werror -pthread " +
		"-fsanitize=address,undefined -fno-sanitize-recover=all")
	words = append(words, "-I"+filepath.Join(root, "bindings-c/include"), "-o", program)
	run(t, append(append(words, sources...), "-L"+built, "-Wl,-rpath,"+built, "-lwebhookscc")...)
	return program
}

// compileGo builds a program, or the tests in a _test.go file, against the checkout's package.
func compileGo(t *testing.T, source string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	run(t, "go", "vet", source)
	if strings.HasSuffix(source, "_test.go") {
		run(t, "go", "test", "-c", "-o", program, source)
	} else {
		run(t, "go", "build", "-o", program, source)
	}
	return program
}
