package webhookscc

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"webhooks-cc/go/internal/wire"
)

func init() {
	wire.ReadError = readError
}

// errorRecord is how every failure crosses from the library.
type errorRecord struct {
	Kind        string          `json:"kind"`
	Message     string          `json:"message"`
	Status      int             `json:"status"`
	Code        string          `json:"code"`
	Hint        string          `json:"hint"`
	Description string          `json:"description"`
	RetryAfter  time.Duration   `json:"retryAfterMs"`
	Timeout     time.Duration   `json:"timeoutMs"`
	RateLimit   *RateLimit      `json:"rateLimit"`
	Details     json.RawMessage `json:"details"`
}

// The kinds that have no type of their own.
var plainKinds = map[string]error{
	"invalid_input":    ErrInvalidInput,
	"invalid_response": ErrInvalidResponse,
	"not_connected":    ErrMissingAPIKey,
	"pow":              ErrUnsolvable,
	"internal":         ErrInternal,
	"cancelled":        context.Canceled,
}

type plainError struct {
	kind          error
	code, message string
}

func (e *plainError) Error() string { return e.message }
func (e *plainError) Unwrap() error { return e.kind }

func readError(data []byte) error {
	var r errorRecord
	if err := wire.Adopt(data, &r); err != nil {
		return errors.Join(ErrInternal, err)
	}
	if kind, ok := plainKinds[r.Kind]; ok {
		return &plainError{kind, r.Code, sentence(r.Message, r.Hint)}
	}
	switch r.Kind {
	case "timeout":
		return r.timeout()
	case "agent_auth":
		if r.Code == "timeout" {
			return r.timeout()
		}
		return r.agentAuth()
	case "sandbox":
		return &SandboxError{r.Status, r.Code, r.Message, r.Hint}
	case "network":
		return &NetworkError{r.Message, r.Hint}
	case "verification":
		return &VerificationError{r.Code, r.Message}
	}
	refusal := &Error{r.Status, r.Message, r.Code, r.Hint, r.RetryAfter, r.RateLimit, nil}
	if r.Code == "invalid_grant" {
		refusal.cause = r.agentAuth()
	}
	return refusal
}

func (r errorRecord) timeout() error {
	e := &TimeoutError{After: r.Timeout, message: sentence(r.Message, r.Hint)}
	_ = wire.Adopt(r.Details, e) // It was read once already, and is always an object.
	return e
}

func (r errorRecord) agentAuth() error {
	e := &AgentAuthError{r.Code, r.Status, r.Description, nil, r.RetryAfter, r.Hint, r.Message}
	_ = wire.Adopt(r.Details, &e.Details) // As above.
	return e
}

// ErrorCode returns the code to branch on in any error of this package, or "" if it has none.
func ErrorCode(err error) string {
	var (
		refusal      *Error
		sandbox      *SandboxError
		agentAuth    *AgentAuthError
		verification *VerificationError
		plain        *plainError
	)
	switch {
	case errors.As(err, &refusal):
		return refusal.Code
	case errors.As(err, &sandbox):
		return sandbox.Code
	case errors.As(err, &agentAuth):
		return agentAuth.Code
	case errors.As(err, &verification):
		return verification.Code
	case errors.As(err, &plain):
		return plain.code
	case errors.Is(err, ErrTimeout):
		return "timeout"
	}
	return ""
}
