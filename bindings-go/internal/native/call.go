package native

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"runtime"
	"sync"

	"webhooks-cc/go/internal/wire"
)

// The failures that can arise on this side of the boundary. Package webhookscc exports them.
var (
	ErrInvalidInput    = errors.New("webhookscc: invalid input")
	ErrInvalidResponse = errors.New("webhookscc: unexpected answer from the server")
)

// A Handle is an object in the library, which is freed after the Handle is collected.
type Handle struct {
	object held

	mutex     sync.Mutex
	functions functions
	failure   error
}

// Step runs an operation that changes a builder. So that steps can chain, a failure is kept for the
// call that uses the builder.
func Step(path string, builder *Handle, arguments ...any) {
	changed, err := Run[*Handle](path, append([]any{builder}, arguments...)...)
	if builder == nil {
		return
	}
	builder.mutex.Lock()
	defer builder.mutex.Unlock()
	if err != nil {
		builder.failure = err
	} else {
		maps.Copy(builder.functions, changed.functions)
	}
}

// lend gives a call the object's functions.
func (h *Handle) lend(c *call) error {
	if h == nil {
		return fmt.Errorf("%w: the object did not come from its constructor", ErrInvalidInput)
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	c.handles = append(c.handles, h)
	maps.Copy(c.functions, h.functions)
	return h.failure
}

// Nothing is the result of an operation that has none.
type Nothing struct{}

// Call runs an operation that waits. The goroutine is parked meanwhile and holds no thread, and
// the user's functions run on it.
func Call[T any](ctx context.Context, path string, arguments ...any) (T, error) {
	var zero T
	c, err := prepare(path, arguments)
	if err != nil {
		return zero, err
	}
	if err := ctx.Err(); err != nil {
		return zero, err
	}
	// A call that finished just as it was cancelled keeps its result, so that no capture is lost.
	value, err := result[T](c, c.wait(ctx))
	if err != nil && ctx.Err() != nil {
		return zero, ctx.Err()
	}
	return value, err
}

// Run runs an operation that does not wait.
func Run[T any](path string, arguments ...any) (T, error) {
	c, err := prepare(path, arguments)
	if err != nil {
		var zero T
		return zero, err
	}
	return result[T](c, c.runNow())
}

// Value runs an operation that fails only for a nil object or for text that is not UTF-8. Those
// give the zero value.
func Value[T any](path string, arguments ...any) T {
	value, _ := Run[T](path, arguments...)
	return value
}

// Err keeps only the error of an operation that has no result.
func Err(_ Nothing, err error) error {
	return err
}

// Items returns the function that turns a new object of an iterator class into its items. The
// sequence ends after an error, and can be ranged over once.
func Items[T any](ctx context.Context, class string, canClose bool) func(*Handle, error) iter.Seq2[T, error] {
	return func(source *Handle, failure error) iter.Seq2[T, error] {
		return func(yield func(T, error) bool) {
			var zero T
			if failure != nil {
				yield(zero, failure)
				return
			}
			if canClose {
				defer Call[Nothing](context.Background(), class+".close", source)
			}
			for {
				item, err := Call[*T](ctx, class+".next", source)
				if err != nil {
					yield(zero, err)
				}
				if item == nil || !yield(*item, nil) {
					return
				}
			}
		}
	}
}

type call struct {
	path      string
	handles   []*Handle
	json      []byte
	functions functions
	// cause is the error of the last of the user's functions to fail.
	cause error
}

func prepare(path string, arguments []any) (*call, error) {
	c := &call{path: path, functions: functions{}}
	var values wire.List
	for _, argument := range arguments {
		if handle, isHandle := argument.(*Handle); !isHandle {
			values = append(values, argument)
		} else if err := handle.lend(c); err != nil {
			return nil, err
		}
	}
	var err error
	if c.json, err = wire.Encode(values, c.functions.add); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalidInput, err)
	}
	return c, nil
}

func (c *call) objects() []held {
	objects := make([]held, len(c.handles))
	for i, handle := range c.handles {
		objects[i] = handle.object
	}
	return objects
}

// wait answers the call's questions until its last event.
func (c *call) wait(ctx context.Context) event {
	events := newInbox()
	running := c.begin(events)
	defer release(running)
	var question held
	defer func() {
		// The user's function panicked or ended its goroutine, as t.Fatal does.
		if question != nil {
			cancel(running)
			release(question)
			release(events.last().held)
		}
	}()
	for {
		e, ok := events.take(ctx.Done())
		if !ok {
			cancel(running)
			return events.last()
		}
		if !e.isQuestion() {
			return e
		}
		question = e.held
		reply, err := c.functions.run(ctx, uint64(e.callback), e.text())
		question = nil
		if err != nil {
			c.cause, reply = err, []byte(err.Error())
		}
		answer(e.held, err != nil, reply)
	}
}

func result[T any](c *call, last event) (value T, err error) {
	if last.isHandle() {
		handle := &Handle{object: last.held, functions: c.functions}
		runtime.AddCleanup(handle, release, last.held)
		return any(handle).(T), nil
	}
	json := last.text()
	release(last.held)
	if last.isFailure() {
		return value, c.failure(json)
	}
	if err := wire.Adopt(json, &value); err != nil {
		var zero T
		return zero, fmt.Errorf("%w: %w; check the base URL", ErrInvalidResponse, err)
	}
	return value, nil
}

func (c *call) failure(record []byte) error {
	if c.cause == nil {
		return wire.ReadError(record)
	}
	var fields struct {
		Code string `json:"code"`
	}
	if wire.Adopt(record, &fields) == nil && fields.Code == "callback_failed" {
		return c.cause
	}
	return causedError{wire.ReadError(record), c.cause}
}

// causedError is a failure whose message already quotes the error of the user's function.
type causedError struct {
	error
	cause error
}

func (e causedError) Unwrap() []error { return []error{e.error, e.cause} }
