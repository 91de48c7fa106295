package wire

import (
	"encoding/json"
	"io"
	"reflect"
	"strings"
)

// Plain is one of the user's own values, which goes through encoding/json.
type Plain struct{ Value any }

// WireValue implements [Sender].
func (p Plain) WireValue() (any, error) {
	return JSON(p.Value)
}

// JSON writes a value with encoding/json, leaving <, > and & as they are.
func JSON(value any) (json.RawMessage, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return json.RawMessage(strings.TrimSuffix(out.String(), "\n")), err
}

// Body is what a request carries: text, bytes or a reader unchanged, and anything else as JSON.
type Body struct{ Value any }

// rawBody is a body that is sent unchanged.
type rawBody string

// WireValue implements [Sender].
func (b Body) WireValue() (any, error) {
	switch body := b.Value.(type) {
	case nil:
		return nil, nil
	case string:
		return rawBody(body), nil
	case []byte:
		return Body{string(body)}.WireValue()
	case json.RawMessage:
		return Body{string(body)}.WireValue()
	case io.Reader:
		data, err := io.ReadAll(body)
		if err != nil {
			return nil, err
		}
		return Body{data}.WireValue()
	}
	return Object{"json": Plain(b)}, nil
}

// OrNull is value, or null if it is its type's zero.
func OrNull[T any](value T) any {
	if reflect.ValueOf(&value).Elem().IsZero() {
		return nil
	}
	return value
}
