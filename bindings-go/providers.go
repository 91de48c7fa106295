package webhookscc

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"webhooks-cc/go/internal/native"
)

// BuiltRequest is a request that is ready to send.
type BuiltRequest struct {
	// The HTTP method, in upper case.
	Method string
	// The URL, exactly as it was given.
	URL string
	// The headers.
	Headers Headers
	// The body, or nil if there is none.
	Body []byte
}

// BuildRequest builds a request, signed if a provider is named, without sending it. It needs no
// client.
func BuildRequest(url string, opts SendOptions) (*BuiltRequest, error) {
	built, err := native.Run[struct {
		Method  string  `json:"method"`
		Headers Headers `json:"headers"`
		Body    struct {
			Text  *string `json:"text"`
			Bytes []byte  `json:"bytes"`
		} `json:"body"`
	}]("templates.buildRequest", url, opts)
	if err != nil {
		return nil, err
	}
	if built.Body.Text != nil {
		built.Body.Bytes = []byte(*built.Body.Text)
	}
	return &BuiltRequest{built.Method, url, built.Headers, built.Body.Bytes}, nil
}

// HTTPRequest returns the request for an [http.Client], or for a handler's ServeHTTP.
func (b *BuiltRequest) HTTPRequest(ctx context.Context) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, b.Method, b.URL, bytes.NewReader(b.Body))
	if err != nil {
		return nil, err
	}
	for name, value := range b.Headers {
		request.Header.Set(name, value)
	}
	return request, nil
}

// String names the headers without their values: GitLab and Telegram send the secret in one.
func (b BuiltRequest) String() string {
	return fmt.Sprintf("%s %s %v, %d bytes", b.Method, b.URL, slices.Sorted(maps.Keys(b.Headers)), len(b.Body))
}

// TemplateProvider returns a provider's templates and how they are signed, and whether it is known.
func TemplateProvider(provider string) (TemplateProviderInfo, bool) {
	info, ok := TemplateMetadata()[provider]
	return info, ok
}

// Verify checks the capture's signature as it stood when the request arrived. The package verify
// checks requests that a server of your own receives.
func (r *Request) Verify(ctx context.Context, opts VerifyOptions) (*SignatureCheck, error) {
	return native.Call[*SignatureCheck](ctx, "verify.verifyCaptured", r, opts)
}
