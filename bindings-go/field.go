package webhookscc

import "webhooks-cc/go/internal/wire"

// Field is one setting in an update. Its zero value leaves the setting as it is, [Value] sets it
// and [Null] clears it.
type Field[T any] struct {
	value   *T
	isGiven bool
}

// Value is the Field that sets a setting.
func Value[T any](value T) Field[T] { return Field[T]{&value, true} }

// Null is the Field that clears a setting.
func Null[T any]() Field[T] { return Field[T]{nil, true} }

// Bool returns a pointer to value, for options in which nil means the default.
func Bool(value bool) *bool { return &value }

// Get returns the value that the field sets, if it sets one.
func (f Field[T]) Get() (value T, ok bool) {
	if f.value == nil {
		return value, false
	}
	return *f.value, true
}

// IsZero reports whether the field leaves the setting as it is.
func (f Field[T]) IsZero() bool { return !f.isGiven }

// WireValue is the value as this package sends it, in the unit that the field's tag names.
func (f Field[T]) WireValue() (any, error) { return f.value, nil }

// MarshalJSON writes the value, or null.
func (f Field[T]) MarshalJSON() ([]byte, error) { return wire.Marshal(f.value) }

// UnmarshalJSON reads a value, or null.
func (f *Field[T]) UnmarshalJSON(data []byte) error {
	*f = Null[T]()
	return wire.Unmarshal(data, &f.value)
}
