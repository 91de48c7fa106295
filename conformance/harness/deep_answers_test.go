package harness

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	webhookscc "webhooks-cc/go"
)

const pythonReader = `
import sys
from webhooks_cc import WebhooksCC, WebhooksCCError
for slug in sys.argv[1:]:
    try:
        [(repr(row), row.to_dict()) for row in WebhooksCC().requests.list(slug)]
        print("read")
    except WebhooksCCError:
        print("refused")
`

const nodeReader = `
import { inspect } from "node:util";
import { WebhooksCC, WebhooksCCError } from "@webhooks-cc/sdk";
for (const slug of process.argv.slice(1)) {
  const refused = (error) => (error instanceof WebhooksCCError ? "refused" : Promise.reject(error));
  console.log(await new WebhooksCC().requests.list(slug).then((rows) => inspect(rows) && "read", refused));
}
`

// A page of captures is the one answer that each host parses by itself.
func TestInteropDeepAnswers(t *testing.T) {
	nested := func(open, end string, depth int) string {
		return strings.Repeat(open, depth) + "0" + strings.Repeat(end, depth)
	}
	slugs := []string{"plain", "arrays", "objects", "unclosed", "deeper", "wide"}
	pages := map[string]string{
		"plain":    `[{"id": "a", "extra": ` + nested("[", "]", 100) + `}]`,
		"arrays":   `[{"id": "a", "extra": ` + nested("[", "]", 400_000) + `}]`,
		"objects":  `[{"id": "a", "email": {"auth": ` + nested(`{"a":`, "}", 400_000) + `}}]`,
		"unclosed": strings.Repeat("[", 900_000),
		"deeper":   nested("[", "]", 20_000_000),
		"wide":     "[" + strings.Repeat("{},", 10_000_000) + "{}]",
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, pages[strings.Split(r.URL.Path, "/")[3]])
	}))
	defer server.Close()
	t.Setenv("WHK_BASE_URL", server.URL)
	t.Setenv("WHK_API_KEY", "whcc_key")
	t.Setenv("WHK_AGENT_FILE", filepath.Join(t.TempDir(), "agent.json"))
	t.Setenv("PYTHONPATH", filepath.Join(root, "bindings-python/python"))

	client, err := webhookscc.New()
	check(t, err)
	ask := startC(t, compileRunner(t))
	ask("WebhooksCC.new", "", "", toJSON(t, map[string]string{"baseUrl": server.URL}))
	verdict := map[bool]string{true: "read ", false: "refused "}
	var inGo, inC string
	for _, slug := range slugs {
		_, err := client.Requests.List(t.Context(), slug, webhookscc.ListOptions{})
		if err != nil && !errors.Is(err, webhookscc.ErrInvalidResponse) {
			t.Errorf("%s gave Go %#v", slug, err)
		}
		_, failure := ask("client.requests.list", slug, "", "")
		inGo, inC = inGo+verdict[err == nil], inC+verdict[failure == nil]
	}
	const strict = "read refused refused refused refused refused"
	for _, host := range [][3]string{
		{"Go", inGo, strict},
		{"C", inC, strict},
		{"Python", run(t, append([]string{"python3", "-c", pythonReader}, slugs...)...), strict},
		// JSON.parse needs no stack, so only the cap on values stops it.
		{"Node", run(t, append([]string{"node", "--input-type=module", "-e", nodeReader}, slugs...)...), "read read read refused refused refused"},
	} {
		if got := strings.Join(strings.Fields(host[1]), " "); got != host[2] {
			t.Errorf("%s: got %s, want %s", host[0], got, host[2])
		}
	}
}
