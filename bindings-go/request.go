package webhookscc

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"webhooks-cc/go/internal/native"
)

// Headers has one value for each name.
type Headers map[string]string

// Lookup returns the value of a header, whatever the case of its name, and whether it is there.
func (h Headers) Lookup(name string) (string, bool) {
	if value, ok := h[strings.ToLower(name)]; ok {
		return value, true
	}
	for key, value := range h {
		if strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}

// Get returns the value of a header, whatever the case of its name, or "".
func (h Headers) Get(name string) string {
	value, _ := h.Lookup(name)
	return value
}

// Format prints the headers as a map, with each credential hidden.
func (h Headers) Format(out fmt.State, verb rune) {
	shown := map[string]string{}
	if len(h) > 0 {
		shown = native.Value[map[string]string]("requests.shownHeaders", map[string]string(h))
	}
	fmt.Fprintf(out, fmt.FormatString(out, verb), shown)
}

// Header returns the value of a header, whatever the case of its name, or "".
func (r *Request) Header(name string) string { return r.Headers.Get(name) }

// BodyBytes returns the body exactly as it was sent.
func (r *Request) BodyBytes() []byte {
	if exact, err := base64.StdEncoding.DecodeString(r.BodyRaw); err == nil && len(exact) > 0 {
		return exact
	}
	return []byte(r.Body)
}

// JSON parses the body into v.
func (r *Request) JSON(v any) error { return json.Unmarshal(r.BodyBytes(), v) }

// IsEmail reports whether the capture is a mail, even an old one that has no Kind.
func (r *Request) IsEmail() bool {
	return native.Value[bool]("requests.isEmail", Request{Kind: r.Kind, Method: r.Method, Path: r.Path})
}

// String returns "Name <address>", or the bare address when there is no name.
func (a EmailAddress) String() string {
	if a.Name == "" || a.Address == "" {
		return a.Name + a.Address
	}
	return a.Name + " <" + a.Address + ">"
}
