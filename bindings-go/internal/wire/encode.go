package wire

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"
)

// A Sender stands for another value when it is written.
type Sender interface{ WireValue() (any, error) }

var spreaders = map[reflect.Type]func(reflect.Value) Object{}

// Spread has a member of type T written as one or more others. Call it from an init function.
func Spread[T any](members func(T) Object) {
	spreaders[reflect.TypeFor[T]()] = func(v reflect.Value) Object { return members(v.Interface().(T)) }
}

// Extended is a struct with more members, which it must itself leave out.
type Extended struct {
	Struct any
	More   Object
}

// Object is a JSON object whose values are written by this package's rules. The values in any
// other map of interfaces are the user's own, and go through encoding/json.
type Object map[string]any

// List is to arrays what Object is to objects.
type List []any

// Marshal writes value, which holds no function.
func Marshal(value any) ([]byte, error) {
	return Encode(value, nil)
}

// Encode writes value, with each function in it replaced by the number that register gives.
// With a register it is a call's input, in which raw bodies follow the JSON and a NUL.
func Encode(value any, register func(reflect.Value) uint64) ([]byte, error) {
	e := encoder{register: register}
	err := e.value(reflect.ValueOf(value), style{})
	if len(e.attached) > 0 {
		return append(append(e.out, 0), e.attached...), err
	}
	return e.out, err
}

type encoder struct {
	out      []byte
	attached string
	register func(reflect.Value) uint64
}

func (e *encoder) value(v reflect.Value, how style) error {
	switch {
	case isAbsent(v):
		return e.plain(nil)
	case how.body:
		return e.value(reflect.ValueOf(Body{v.Interface()}), style{})
	case v.Kind() == reflect.Interface:
		if data, ok := v.Interface().([]byte); ok && how.text {
			return e.text(string(data))
		}
		return e.plain(v.Interface())
	}
	switch value := v.Interface().(type) {
	case Sender:
		replacement, err := value.WireValue()
		if err != nil {
			return err
		}
		return e.value(reflect.ValueOf(replacement), how)
	case rawBody:
		return e.body(string(value))
	case time.Time:
		return e.moment(value, how)
	case time.Duration:
		// Zero asks for the default, so a negative duration is how to ask for zero.
		return e.plain(float64(max(value, 0)) / float64(how.unit()))
	case []byte:
		return e.text(base64.StdEncoding.EncodeToString(value))
	case json.RawMessage:
		return e.plain(value)
	case Extended:
		return e.object(reflect.ValueOf(value.Struct), value.More)
	case List:
		return e.each('[', ']', len(value), func(i int) error {
			return e.value(reflect.ValueOf(value[i]), style{})
		})
	}
	return e.byKind(v, how)
}

func isAbsent(v reflect.Value) bool {
	kind := v.Kind()
	mayBeNil := kind == reflect.Pointer || kind == reflect.Func || kind == reflect.Interface
	return !v.IsValid() || mayBeNil && v.IsNil()
}

func (e *encoder) byKind(v reflect.Value, how style) error {
	switch v.Kind() {
	case reflect.String:
		return e.text(v.String())
	case reflect.Pointer:
		return e.value(v.Elem(), how)
	case reflect.Struct:
		if custom, ok := v.Interface().(json.Marshaler); ok && layoutOf(v.Type()).isOpaque() {
			data, err := custom.MarshalJSON()
			e.out = append(e.out, data...)
			return err
		}
		return e.object(v, nil)
	case reflect.Map:
		return e.entries(v)
	case reflect.Slice:
		return e.each('[', ']', v.Len(), func(i int) error { return e.value(v.Index(i), how) })
	case reflect.Func:
		if e.register != nil {
			return e.plain(e.register(v))
		}
	}
	return e.plain(v.Interface())
}

func (e *encoder) plain(value any) error {
	data, err := JSON(value)
	e.out = append(e.out, data...)
	return err
}

func (e *encoder) text(text string) error {
	if !utf8.ValidString(text) {
		return errors.New("the text is not UTF-8")
	}
	return e.plain(text)
}

func (e *encoder) body(data string) error {
	form, inline := "text", any(data)
	if !utf8.ValidString(data) {
		form, inline = "bytes", []byte(data)
	}
	if e.register == nil {
		return e.entries(reflect.ValueOf(Object{form: inline}))
	}
	e.out = fmt.Appendf(e.out, `{"%sAt":[%d,%d]}`, form, len(e.attached), len(e.attached)+len(data))
	e.attached += data
	return nil
}

func (e *encoder) moment(moment time.Time, how style) error {
	switch {
	case moment.IsZero():
		return e.plain(nil)
	case how.iso:
		return e.text(moment.UTC().Format("2006-01-02T15:04:05.000Z"))
	}
	e.out = strconv.AppendInt(e.out, moment.UnixMilli()/how.unit().Milliseconds(), 10)
	return nil
}

func (e *encoder) object(v reflect.Value, more Object) error {
	fields := slices.DeleteFunc(slices.Clone(layoutOf(v.Type()).fields), func(f *field) bool {
		return f.omitZero && v.FieldByIndex(f.index).IsZero()
	})
	return e.each('{', '}', len(fields)+min(len(more), 1), func(i int) error {
		if i == len(fields) {
			return e.spread(more)
		}
		return e.member(fields[i].name, v.FieldByIndex(fields[i].index), fields[i].style)
	})
}

func (e *encoder) entries(v reflect.Value) error {
	_, isObject := v.Interface().(Object)
	items := make(map[string]reflect.Value, v.Len())
	for key, item := range v.Seq2() {
		if isObject {
			item = item.Elem()
		}
		items[key.String()] = item
	}
	names := slices.Sorted(maps.Keys(items))
	return e.each('{', '}', len(names), func(i int) error {
		return e.member(names[i], items[names[i]], style{})
	})
}

func (e *encoder) member(name string, v reflect.Value, how style) error {
	if !isAbsent(v) && spreaders[v.Type()] != nil {
		return e.spread(spreaders[v.Type()](v))
	}
	if err := e.text(name); err != nil {
		return err
	}
	e.out = append(e.out, ':')
	if err := e.value(v, how); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (e *encoder) spread(members Object) error {
	start := len(e.out)
	if err := e.entries(reflect.ValueOf(members)); err != nil {
		return err
	}
	e.out = append(e.out[:start], e.out[start+1:len(e.out)-1]...)
	return nil
}

func (e *encoder) each(open, end byte, count int, write func(int) error) error {
	e.out = append(e.out, open)
	for i := range count {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		if err := write(i); err != nil {
			return err
		}
	}
	e.out = append(e.out, end)
	return nil
}
