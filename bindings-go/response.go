package webhookscc

import (
	"encoding/json"
	"net/http"
	"time"

	"webhooks-cc/go/internal/wire"
)

// Response is what the receiver of a webhook answered. No status counts as an error.
type Response struct {
	// The HTTP status.
	StatusCode int
	// The headers.
	Header http.Header
	// The first 10 MiB of the body.
	Body []byte
	// Whether there was more.
	Truncated bool
	// The time from sending to the end of the body.
	Elapsed time.Duration
}

type response struct {
	StatusCode int           `json:"status"`
	Header     http.Header   `json:"headers"`
	Body       []byte        `json:"body"`
	Truncated  bool          `json:"truncated"`
	Elapsed    time.Duration `json:"elapsedMs"`
}

// JSON parses the body into v.
func (r *Response) JSON(v any) error { return json.Unmarshal(r.Body, v) }

// MarshalJSON writes the response with its body in base64.
func (r Response) MarshalJSON() ([]byte, error) { return wire.Marshal(response(r)) }

// UnmarshalJSON reads what MarshalJSON writes.
func (r *Response) UnmarshalJSON(data []byte) error {
	err := wire.Unmarshal(data, (*response)(r))
	header := make(http.Header, len(r.Header))
	for name, values := range r.Header {
		header[http.CanonicalHeaderKey(name)] = values
	}
	r.Header = header
	return err
}
