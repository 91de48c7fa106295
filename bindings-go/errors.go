package webhookscc

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"webhooks-cc/go/internal/native"
)

// These are for errors.Is. The error that a call returns says more.
var (
	// ErrUnauthorized means that the server refused the credential, or that no token could be had.
	ErrUnauthorized = errors.New("webhookscc: unauthorized")
	// ErrNotFound means that the resource does not exist, or is someone else's.
	ErrNotFound = errors.New("webhookscc: not found")
	// ErrRateLimited means that the server asked for a pause.
	ErrRateLimited = errors.New("webhookscc: rate limited")
	// ErrTimeout means that a call or a wait ran out of time. An ended context gives its own error.
	ErrTimeout = errors.New("webhookscc: timed out")
	// ErrMissingAPIKey means that there is neither an API key nor a saved connection.
	ErrMissingAPIKey = errors.New("webhookscc: no API key and no saved connection")
	// ErrNotConnected means that there is no saved connection, or that the person has ended it.
	ErrNotConnected = errors.New("webhookscc: no saved connection; call Connect")
	// ErrUnsolvable means that a proof-of-work challenge was refused.
	ErrUnsolvable = errors.New("webhookscc: unacceptable proof-of-work challenge")
	// ErrInvalidInput means that an argument was refused before anything was sent.
	ErrInvalidInput = native.ErrInvalidInput
	// ErrInvalidResponse means that the answer is not what the protocol describes.
	ErrInvalidResponse = native.ErrInvalidResponse
	// ErrInternal means a fault in this package or in the machine under it.
	ErrInternal = errors.New("webhookscc: internal error")
)

// Error is a refusal by the server. By its status it matches [ErrUnauthorized], [ErrNotFound] or
// [ErrRateLimited].
type Error struct {
	// The HTTP status.
	StatusCode int
	// The server's reason.
	Message string
	// The code to branch on, where the server gave one.
	Code string
	// What to do next.
	Hint string
	// How long the server asked the caller to pause.
	RetryAfter time.Duration
	// The state of the limit that refused the call, where the server told.
	RateLimit *RateLimit

	cause error
}

// RateLimit is the X-RateLimit headers of a refusal.
type RateLimit struct {
	// Calls allowed in one window.
	Limit int `json:"limit"`
	// Calls left in this window.
	Remaining int `json:"remaining"`
	// The end of the window.
	Reset time.Time `json:"reset" wire:"seconds"`
}

func (e *Error) Error() string { return sentence(e.Message, e.Hint) }

// Is reports whether target stands for this status.
func (e *Error) Is(target error) bool { return standsFor(target, e.StatusCode) }

// Unwrap returns the [AgentAuthError] behind a connection that can no longer get a token.
func (e *Error) Unwrap() error { return e.cause }

// SandboxError is the refusal of a sandbox call. It matches the same errors as [Error].
type SandboxError struct {
	// The HTTP status.
	StatusCode int
	// The code to branch on, such as sandbox_endpoint_limit.
	Code string
	// The server's reason.
	Message string
	// What to do next.
	Hint string
}

func (e *SandboxError) Error() string { return sentence(e.Message, e.Hint) }

// Is reports whether target stands for this status.
func (e *SandboxError) Is(target error) bool { return standsFor(target, e.StatusCode) }

// AgentAuthError is the refusal of a step of registration, claim or token exchange.
type AgentAuthError struct {
	// The code to branch on, such as access_denied.
	Code string
	// The HTTP status.
	Status int
	// The server's prose about the code.
	Description string
	// The rest of the answer. It can hold a claim token, so it is never printed.
	Details map[string]any `json:"-"`
	// How long the server asked the caller to pause.
	RetryAfter time.Duration
	// What to do next.
	Hint string

	message string
}

func (e *AgentAuthError) Error() string { return sentence(cmp.Or(e.message, e.Code), e.Hint) }

// GoString keeps Details out of %#v.
func (e *AgentAuthError) GoString() string { return e.Error() }

// Is reports whether target stands for this status.
func (e *AgentAuthError) Is(target error) bool { return standsFor(target, e.Status) }

// TimeoutError is a call or a wait that ran out of time. It matches [ErrTimeout].
type TimeoutError struct {
	// The time that was allowed.
	After time.Duration `json:"-"`
	// How many captures the wait looked at.
	Arrived int `json:"arrived"`
	// The matches that it had found, oldest first.
	Partial []*Request `json:"partialResults"`
	// The captures that came closest to matching, the closest first.
	NearestMisses []NearMiss `json:"nearestMisses"`

	message string
}

// NearMiss is a capture that came close to matching.
type NearMiss struct {
	// The capture's id.
	ID string `json:"id"`
	// Its method.
	Method string `json:"method"`
	// Its path.
	Path string `json:"path"`
	// The condition that it failed.
	Reason string `json:"reason"`
}

func (e *TimeoutError) Error() string {
	return cmp.Or(e.message, sentence("timed out after "+e.After.String(), ""))
}

// Is reports whether target is [ErrTimeout].
func (e *TimeoutError) Is(target error) bool { return target == ErrTimeout }

// Timeout is true, for os.IsTimeout.
func (e *TimeoutError) Timeout() bool { return true }

// NetworkError means that the server could not be reached, or that the connection broke. It is a
// net.Error.
type NetworkError struct {
	// What happened.
	Message string
	// What to do next.
	Hint string
}

func (e *NetworkError) Error() string { return sentence(e.Message, e.Hint) }

// Timeout is false; a slow server gives a [TimeoutError].
func (e *NetworkError) Timeout() bool { return false }

// Temporary is true: the same call may succeed later.
func (e *NetworkError) Temporary() bool { return true }

// VerificationError is a signed delivery that does not verify.
type VerificationError struct {
	// The code to branch on, such as invalid_signature.
	Code string
	// What is wrong.
	Message string
}

func (e *VerificationError) Error() string { return sentence(e.Message, "") }

func standsFor(target error, status int) bool {
	return status == http.StatusUnauthorized && target == ErrUnauthorized ||
		status == http.StatusNotFound && target == ErrNotFound ||
		status == http.StatusTooManyRequests && target == ErrRateLimited
}

func sentence(message, hint string) string {
	if hint != "" {
		message += " — " + hint
	}
	return "webhookscc: " + message
}
