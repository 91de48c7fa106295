package native

import (
	"errors"
	"net/http"
)

type refusal string

func (r refusal) WireValue() (any, error) { return nil, errors.New(string(r)) }

// RefuseHTTPClient returns an argument that fails its call, unless client is nil. Ignoring the
// client would send requests past the proxy or the mock that it was meant to impose.
func RefuseHTTPClient(client *http.Client, replacements string) any {
	if client == nil {
		return nil
	}
	return refusal("a custom http.Client is not supported; for a proxy or a private CA use " + replacements)
}
