package verify

import (
	"net/http"
	"strings"
	"sync"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/internal/native"
)

// Headers are those of a request: an [http.Header], a capture's Headers or a [Map]. Get must match
// a name in any case.
type Headers interface {
	Get(name string) string
}

// Map has one value for each header, under a name in any case.
type Map = webhookscc.Headers

// forwardedNames is the key under which the library lists the headers of forwarded deliveries.
const forwardedNames = "forwarded"

// namesRead has, for each provider, the headers that the library reads, in its order.
var namesRead = sync.OnceValue(func() map[string][]string {
	all := native.Value[map[string][]string]("verify.headersRead")
	for _, names := range all {
		for i, name := range names {
			names[i] = http.CanonicalHeaderKey(name)
		}
	}
	return all
})

// appendValues appends the value of each of names, or "" for one that is missing.
func appendValues(texts []string, headers Headers, names []string) []string {
	if headers == nil {
		return texts
	}
	start, isComplete := len(texts), true
	header, isHTTP := headers.(http.Header)
	for _, name := range names {
		value := ""
		if !isHTTP {
			value = headers.Get(name)
		} else if values := header[name]; len(values) > 0 {
			value = values[0]
		}
		texts, isComplete = append(texts, value), isComplete && value != ""
	}
	if isComplete {
		return texts
	}
	// An http.Header that was written as a literal can have keys that its own Get does not find.
	for key, values := range header {
		for i, name := range names {
			if texts[start+i] == "" && len(values) > 0 && len(key) == len(name) && strings.EqualFold(key, name) {
				texts[start+i] = values[0]
			}
		}
	}
	return texts
}
