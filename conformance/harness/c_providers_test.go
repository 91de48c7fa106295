package harness

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// members is one JSON object of a vector file. Its methods write members as C expressions.
type members map[string]json.RawMessage

func member[T any](m members, name string) (value T) {
	_ = json.Unmarshal(m[name], &value) // A missing member is the zero value.
	return value
}

func cString(text string) string {
	var escaped strings.Builder
	for _, b := range []byte(text) {
		fmt.Fprintf(&escaped, `\%03o`, b)
	}
	return `"` + escaped.String() + `"`
}

func cTexts(pairs [][2]string) string {
	list := "(texts){"
	for _, pair := range pairs {
		list += cString(pair[0]) + "," + cString(pair[1]) + ","
	}
	return list + "NULL}"
}

func pairsOf(headers map[string]string) (pairs [][2]string) {
	for name, value := range headers {
		pairs = append(pairs, [2]string{name, value})
	}
	return pairs
}

// text gives the first of the names that is there, or NULL.
func (m members) text(names ...string) string {
	for _, name := range names {
		if value := member[*string](m, name); value != nil {
			return cString(*value)
		}
	}
	return "NULL"
}

func (m members) body() string {
	form := url.Values{}
	for name, value := range member[map[string]any](m, "body_form") {
		form.Set(name, strings.Replace(fmt.Sprint(value), "<nil>", "null", 1))
	}
	if m["body"] == nil && m["body_base64"] == nil && len(form) == 0 {
		return "(whk_bytes){0}"
	}
	body := member[string](m, "body") + string(member[[]byte](m, "body_base64")) + form.Encode()
	return fmt.Sprintf("(whk_bytes){(const uint8_t *)%s, %d}", cString(body), len(body))
}

func (m members) webhook(more string) string {
	tolerance := 0.0
	if given := member[*float64](m, "tolerance_seconds"); given != nil {
		tolerance = max(*given, 1e-9) // In C, zero means the default.
	}
	return fmt.Sprintf("(whk_webhook){.body=%s, .headers=%s, .url=%s, .method=%s, .now=%d, .tolerance_seconds=%g, %s}",
		m.body(), cTexts(member[[][2]string](m, "headers")), m.text("url"), m.text("method"), member[int64](m, "now"), tolerance, more)
}

type providerVector struct {
	Name, Differs   string
	Input, Expected members
}

func providerFile(t *testing.T, name string) (file members) {
	check(t, json.Unmarshal(read(t, filepath.Join(root, "conformance/vectors", name+".json")), &file))
	return file
}

func signingCalls(t *testing.T, differences members) (calls []string) {
	changes := member[map[string]map[string]string](differences, "signing")
	for _, v := range member[[]providerVector](providerFile(t, "signing"), "vectors") {
		in, want := v.Input, v.Expected
		headers := map[string]string{}
		maps.Copy(headers, member[map[string]string](want, "headers"))
		maps.Copy(headers, changes[v.Name])
		maps.DeleteFunc(headers, func(_, value string) bool { return value == "" })
		for _, name := range member[[]string](want, "generated_headers") {
			headers[name] = ""
		}
		more := map[string]any{"timestamp": in["timestamp"]}
		if in["body_json"] != nil {
			more["body"] = members{"json": in["body_json"]}
		}
		moreJSON, err := json.Marshal(more)
		check(t, err)
		options := fmt.Sprintf("(whk_send_options){.provider=%s, .secret=%s, .method=%s, .template_name=%s, .event=%s, .message_id=%s, .body=%s, .headers=%s, .more_json=%s}",
			in.text("provider"), in.text("secret"), in.text("method"), in.text("template"), in.text("event"), in.text("message_id"),
			in.body(), cTexts(pairsOf(member[map[string]string](in, "headers"))), cString(string(moreJSON)))
		calls = append(calls, fmt.Sprintf("signing(%q, %s, %s, %s, %s, %s, %s, %t);", v.Name, in.text("url"), options,
			want.text("error"), want.text("method"), cTexts(pairsOf(headers)), want.body(), member[bool](want, "sample_body")))
	}
	return calls
}

func verifyCalls(t *testing.T, differences members) (calls []string) {
	changes := member[map[string]members](differences, "verify")
	// C has only bytes, which lose their BOM.
	changes["mailgun/text-with-bom"] = members{"valid": []byte("true")}
	file := providerFile(t, "verify")
	for _, v := range member[[]providerVector](file, "vectors") {
		in, want, provider := v.Input, v.Expected, member[string](v.Input, "provider")
		if changed, ok := changes[v.Name]; ok {
			want = changed
		}
		if want["certificate_url"] != nil {
			calls = append(calls, fmt.Sprintf("certificate_url(%q, %s, %s);", v.Name, cTexts(member[[][2]string](in, "headers")), want.text("certificate_url")))
		}
		if member[string](want, "error") == "certificate_unavailable" {
			continue // A C caller does the fetching, and so has the failure in hand.
		}
		key := in.text("secret")
		if provider == "discord" || provider == "sendgrid" {
			key = in.text("public_key")
		}
		// There is always a certificate, so that nothing is downloaded.
		pem := member[map[string]string](file, "certificates")[cmp.Or(member[string](in, "certificate"), "not-pem")]
		if provider != "paypal" {
			pem = "none"
		}
		call := func(ignoreAge, valid bool) string {
			webhook := in.webhook(fmt.Sprintf(".ignore_age=%t, .certificate=%s", ignoreAge, cString(pem)))
			return fmt.Sprintf("verifying(%q, %q, %s, %s, %s, %t);", v.Name, provider, key, webhook, want.text("error"), valid)
		}
		calls = append(calls, call(provider != "hubspot", member[bool](want, "valid")))
		if v.Differs == "replay-window" {
			calls = append(calls, call(false, false))
		}
	}
	return calls
}

// forwardingCalls also gives the JSON that the calls must print.
func forwardingCalls(t *testing.T) (calls []string, results []any) {
	camelCase := strings.NewReplacer("request_id", "requestId", "received_at", "receivedAt")
	for _, v := range member[[]providerVector](providerFile(t, "forwarding"), "vectors") {
		in, want := v.Input, v.Expected
		call := fmt.Sprintf("forwarding(%q, whk_%s, ", v.Name, member[string](in, "function"))
		if strings.Contains(call, "whk_verify_relayed") {
			call = fmt.Sprintf("relaying(%q, ", v.Name)
			want["result"] = []byte(camelCase.Replace(string(want["result"])))
		}
		calls = append(calls, fmt.Sprintf("%s%s, %s, %s);", call, in.text("secret"), in.webhook(""), want.text("code", "error")))
		if len(want["result"]) > 0 {
			results = append(results, member[any](want, "result"))
		}
	}
	return calls, results
}

func TestCProviderVectors(t *testing.T) {
	differences := providerFile(t, "provider-differences")
	calls, results := forwardingCalls(t)
	calls = append(append(calls, signingCalls(t, differences)...), verifyCalls(t, differences)...)
	// A function for each call, because the sanitizers are slow to compile a long one.
	source, main := fmt.Sprintf("#include %q\n", filepath.Join(root, "bindings-c/tests/provider_vectors.h")), ""
	for i, call := range calls {
		source += fmt.Sprintf("static void vector%d(void) { %s }\n", i, call)
		main += fmt.Sprintf("vector%d();\n", i)
	}
	path := filepath.Join(t.TempDir(), "vectors.c")
	check(t, os.WriteFile(path, []byte(source+"int main(void) {\n"+main+"return failures != 0; }\n"), 0o600))

	printed := json.NewDecoder(strings.NewReader(run(t, compileC(t, path))))
	for _, want := range results {
		var got any
		if check(t, printed.Decode(&got)); !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
