package harness

import (
	"bufio"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/aauth"
	"webhooks-cc/go/agent"
	"webhooks-cc/go/credentials"
	"webhooks-cc/go/verify"
)

const (
	// planted is every secret that a caller chooses: keys, header values and passwords.
	planted = "PLANTED/0123456789"
	// plantedJWT has the shape of an identity assertion.
	plantedJWT = "e30.e30.PLANTED0123456789"
	// plantedSeed is the agent's private key. Its bytes start with 60, 176, 13.
	plantedSeed = "PLANTEDPLANTEDPLANTEDPLANTEDPLANTEDPLANTED0"
)

// leak finds a planted secret, or a key, token, assertion or signing secret from a server.
var leak = regexp.MustCompile(`PLANTED|60,\s+176,\s+13|(whcc|clm|whsec)_[\w+/-]{16}|eyJ[\w-]+\.eyJ`)

// startParrot starts a server that refuses every call, and repeats the call in its refusal.
func startParrot(t *testing.T) string {
	parrot := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		heard := r.Header.Get("Authorization") + " " + string(body)
		w.WriteHeader(http.StatusBadRequest)
		json.NewEncoder(w).Encode(map[string]string{"error": "parroted", "error_description": heard, "heard": heard})
	}))
	t.Cleanup(parrot.Close)
	return parrot.URL
}

func plantAgentKey(t *testing.T) {
	seed, err := base64.RawURLEncoding.DecodeString(plantedSeed)
	check(t, err)
	public := base64.RawURLEncoding.EncodeToString(ed25519.NewKeyFromSeed(seed)[ed25519.SeedSize:])
	jwk := map[string]string{"kty": "OKP", "crv": "Ed25519", "alg": "Ed25519", "x": public, "d": plantedSeed}
	path := filepath.Join(t.TempDir(), "key.json")
	check(t, os.WriteFile(path, []byte(toJSON(t, jwk)), 0o600))
	t.Setenv("WHK_AAUTH_KEY_FILE", path)
}

// Each speaker uses secrets, rightly and wrongly, and gives all that it would show a person or a log.
func TestInteropSecrets(t *testing.T) {
	server, parrot := startServer(t), startParrot(t)
	aimAt(t, server)
	plantAgentKey(t)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("PYTHONPATH", filepath.Join(root, "bindings-python/python"))
	t.Setenv("WHK_API_KEY", server.APIKey())
	t.Setenv("PARROT_URL", parrot)
	client, err := server.Client()
	check(t, err)
	endpoint, err := client.Endpoints.Create(t.Context(), webhookscc.CreateEndpointOptions{})
	check(t, err)
	t.Setenv("SLUG", endpoint.Slug)

	program := func(words ...string) func(*testing.T) string {
		return func(t *testing.T) string {
			program := command(t, words...)
			program.Stderr = nil
			output, err := program.CombinedOutput()
			if err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			return string(output)
		}
	}
	steps := filepath.Join(root, "conformance/harness/secret-steps")
	for name, speak := range map[string]func(*testing.T) string{
		"rust":   program(filepath.Join(built, "secret-step")),
		"python": program("python3", filepath.Join(steps, "step.py")),
		"node":   program("node", filepath.Join(steps, "step.mjs")),
		"go":     speakGo,
		"c":      speakC,
		"cli":    speakCLI,
		"mcp":    speakMCP,
	} {
		t.Run(name, func(t *testing.T) {
			output := speak(t)
			if !strings.Contains(output, "parroted") || !strings.Contains(output, "<hidden>") {
				t.Errorf("no secret came back from the parrot:\n%s", output)
			}
			for line := range strings.Lines(output) {
				if leak.MatchString(line) {
					t.Errorf("a secret shows in: %s", line)
				}
			}
		})
	}
}

func speakGo(t *testing.T) string {
	var output strings.Builder
	show := func(value any, err error) { fmt.Fprintf(&output, "%v\n%+[1]v\n%#[1]v\n%v\n%#[2]v\n", value, err) }
	ctx, slug, baseURL, proxy := t.Context(), os.Getenv("SLUG"), os.Getenv("WHK_BASE_URL"), "http://me:PLANTED@127.0.0.1"
	headers := []webhookscc.DestinationHeaderInput{{Name: "Authorization", Value: planted}}
	destination := webhookscc.DestinationInput{URL: webhookscc.Value(os.Getenv("PARROT_URL")), Headers: webhookscc.Value(headers)}
	update := webhookscc.UpdateEndpointOptions{SigningProvider: webhookscc.Value("stripe"), SigningSecret: webhookscc.Value(planted)}
	for _, url := range []string{baseURL, os.Getenv("PARROT_URL")} {
		client, err := webhookscc.New(webhookscc.WithBaseURL(url), webhookscc.WithProxy(proxy))
		check(t, err)
		show(client, nil)
		show(client.Endpoints.Update(ctx, slug, update))
		show(client.Destinations.Create(ctx, slug, destination))
		steps := agent.Client{BaseURL: url, Proxy: proxy}
		show(steps, nil)
		show(steps.Exchange(ctx, plantedJWT))
	}
	registration, err := agent.Client{}.RegisterAnonymous(ctx, "")
	check(t, err)
	token, err := agent.Client{}.Exchange(ctx, registration.IdentityAssertion)
	check(t, err)
	for _, secret := range []string{os.Getenv("WHK_API_KEY"), registration.IdentityAssertion, registration.ClaimToken, token.AccessToken} {
		if !leak.MatchString(secret) {
			t.Error("the search would miss one of the server's secrets")
		}
	}
	signer, err := aauth.NewSigningAgent(baseURL, aauth.SigningAgentOptions{})
	check(t, err)
	store, err := credentials.NewAgentCredentialStore(os.Getenv("WHK_AGENT_FILE"))
	check(t, err)
	for _, value := range []any{
		registration, token, update, destination, signer, verify.Options{Secret: planted},
		webhookscc.SendOptions{Secret: planted, Headers: map[string]string{"Authorization": planted}},
	} {
		show(value, nil)
	}
	show(signer.Token(ctx))
	show(webhookscc.NewSandbox(ctx))
	show(store.Resolve(baseURL))
	show(webhookscc.Connect(ctx, "ada@example.com"))
	show(verify.NewVerifier("stripe", planted))
	show(verify.NewVerifier("discord", planted))
	show(webhookscc.New(webhookscc.WithProxy("http://me:PLANTED@[")))
	return output.String()
}

// C prints nothing by itself, so this is the whole record of each error.
func speakC(t *testing.T) (output string) {
	ask, parrot := startC(t, compileRunner(t)), os.Getenv("PARROT_URL")
	for _, call := range [][4]string{
		{"WebhooksCC.new", "", "", `{"proxy": "http://me:PLANTED@["}`},
		{"WebhooksCC.new", "", "", `{"retry": "PLANTED"}`},
		{"WebhooksCC.new", "", "", toJSON(t, map[string]string{"apiKey": planted, "baseUrl": parrot})},
		{"client.endpoints.update", "slug", "", `{"signingProvider": "stripe", "signingSecret": "PLANTED\"quoted"}`},
		{"client.sendTo", parrot, "", `{"headers": {"Authorization": "PLANTED\n"}}`},
		{"client.sendTo", parrot, "", `{"provider": "discord", "secret": "PLANTED", "privateKey": "PLANTED"}`},
		{"agent.exchange", plantedJWT, "", ""},
	} {
		_, failure := ask(call[0], call[1], call[2], call[3])
		output += fmt.Sprintln(failure)
	}
	return output
}

// Only `serve`, `destinations secret` and `aauth token` and `sign` are meant to print a secret.
func speakCLI(t *testing.T) (output string) {
	t.Setenv("WHK_SIGNING_SECRET", planted)
	t.Setenv("WHK_AAUTH_ENROLLMENT_TOKEN", planted)
	folder := t.TempDir()
	t.Setenv("HOME", folder)
	t.Chdir(folder)
	check(t, os.WriteFile("secret", []byte(plantedJWT), 0o600))
	for _, line := range []string{
		"auth status", "auth assert secret", "sandbox create", "sandbox status", "usage",
		"send --help", "verify --help", "update-endpoint --help", "aauth token --help",
		"update-endpoint $SLUG --signing-provider stripe", "get $SLUG",
		"destinations add $SLUG $PARROT_URL -H Authorization:$WHK_SIGNING_SECRET --enabled false", "destinations list $SLUG",
		"send $SLUG --provider stripe", "send $SLUG -H PLANTED", "send $SLUG --provider discord --private-key secret",
		"verify --provider stripe -d {} -H Stripe-Signature:t=1,v1=00", "verify --provider discord -d {}",
		"aauth enroll --provider $WHK_BASE_URL", "aauth enroll --provider $PARROT_URL",
		"mcp setup cursor --api-key $WHK_API_KEY", "mcp setup cursor --api-key PLANTED",
	} {
		for _, flags := range []string{"", "--json", "--api-url $PARROT_URL"} {
			whk := command(t, strings.Fields(os.ExpandEnv(filepath.Join(built, "whk")+" "+flags+" "+line))...)
			whk.Stderr = nil
			printed, _ := whk.CombinedOutput()
			if strings.Contains(string(printed), "unexpected argument") || len(printed) == 0 {
				t.Errorf("whk %s %s did not run: %s", flags, line, printed)
			}
			output += string(printed)
		}
	}
	return output
}

func speakMCP(t *testing.T) (output string) {
	messages := []string{`"initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}`}
	for _, call := range []string{
		`"update_endpoint", "arguments": {"slug": "$SLUG", "signingProvider": "stripe", "signingSecret": "PLANTED0123"}`,
		`"add_destination", "arguments": {"slug": "$SLUG", "url": "$PARROT_URL", "enabled": false, "headers": [{"name": "Authorization", "value": "PLANTED0123"}]}`,
		`"add_destination", "arguments": {"slug": "$SLUG", "url": "$PARROT_URL", "headers": "Authorization: PLANTED0123"}`,
		`"list_destinations", "arguments": {"slug": "$SLUG"}`,
		`"send_webhook", "arguments": {"slug": "$SLUG", "provider": "stripe", "secret": "PLANTED0123"}`,
		`"send_webhook", "arguments": {"slug": "$SLUG", "headers": "Authorization: PLANTED0123"}`,
		`"get_endpoint", "arguments": {"slug": "$SLUG"}`,
	} {
		messages = append(messages, `"tools/call", "params": {"name": `+os.ExpandEnv(call)+`}`)
	}
	for _, url := range []string{os.Getenv("WHK_BASE_URL"), os.Getenv("PARROT_URL")} {
		whk := command(t, filepath.Join(built, "whk"), "--api-url", url, "mcp")
		var log strings.Builder
		whk.Stderr = &log
		input, err := whk.StdinPipe()
		check(t, err)
		pipe, err := whk.StdoutPipe()
		check(t, err)
		check(t, whk.Start())
		answers := bufio.NewReader(pipe)
		for id, message := range messages {
			fmt.Fprintf(input, `{"jsonrpc": "2.0", "id": %d, "method": %s}`+"\n", id, message)
			answer, err := answers.ReadString('\n')
			if err != nil || !strings.Contains(answer, `"result"`) {
				t.Fatalf("%s gave %s %v", message, answer, err)
			}
			output += answer
		}
		input.Close()
		check(t, whk.Wait())
		output += log.String()
	}
	return output
}
