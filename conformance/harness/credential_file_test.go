package harness

import (
	"path/filepath"
	"strings"
	"testing"

	webhookscc "webhooks-cc/go"
)

// Each program in credential-steps takes `sandbox`, and prints the registration's id, or
// `connected`, and prints whether it is.
func TestInteropCredentialFile(t *testing.T) {
	server := startServer(t)
	aimAt(t, server)
	t.Setenv("PYTHONPATH", filepath.Join(root, "bindings-python/python"))
	source := func(name string) string { return filepath.Join(root, "conformance/harness/credential-steps", name) }
	programs := [][]string{
		{"node", source("step.mjs")},
		{"python3", source("step.py")},
		{compileGo(t, source("go/step.go"))},
		{compileC(t, source("step.c"))},
		{filepath.Join(built, "credential-step")},
	}
	whk := filepath.Join(built, "whk")
	expect := func(program []string, step, want string) {
		t.Helper()
		if got := run(t, append(program, step)...); got != want {
			t.Fatalf("%v %s printed %q, want %q", program, step, got, want)
		}
	}

	id := run(t, append(programs[0], "sandbox")...)
	for _, program := range programs {
		expect(program, "sandbox", id)
		expect(program, "connected", "no")
	}
	run(t, whk, "sandbox", "create", "--json")
	if status := run(t, whk, "sandbox", "status", "--json"); id == "" || !strings.Contains(status, id) {
		t.Fatalf("whk does not have the sandbox %q: %s", id, status)
	}
	if routes := server.Calls().Routes; routes["POST /api/agent/identity"] != 1 || routes["POST /api/oauth2/token"] != 1 {
		t.Fatalf("want one registration and one exchange, got %v", routes)
	}

	// Each in turn is the first to meet the ended connection, and must drop it for the others.
	for _, first := range programs {
		connection, err := webhookscc.Connect(t.Context(), "ada@example.com")
		check(t, err)
		check(t, server.Approve(t.Context(), connection.UserCode()))
		_, err = connection.Wait(t.Context())
		check(t, err)
		expect(first, "connected", "yes")
		run(t, whk, "usage", "--json")

		check(t, server.Disconnect(connection.RegistrationID()))
		expect(first, "connected", "no")
		if status := run(t, whk, "sandbox", "status", "--json"); strings.Contains(status, connection.RegistrationID()) {
			t.Fatalf("%v left the connection in the file: %s", first, status)
		}
	}
}
