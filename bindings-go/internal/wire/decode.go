package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strconv"
	"time"
)

// ReadError turns an error record into an error. Package webhookscc, which has the types, sets it.
var ReadError func(record []byte) error

// Unmarshal reads data into the value that into points to.
func Unmarshal(data []byte, into any) error {
	return Adopt(bytes.Clone(data), into)
}

// Adopt is Unmarshal for data that the value may keep.
func Adopt(data []byte, into any) error {
	d := decoder{scanner{data: data}}
	isNull := d.peek() == 'n'
	fits := d.value(reflect.ValueOf(into).Elem(), style{})
	if d.peek(); d.at < len(data) {
		d.fail("not JSON")
	}
	if d.err == nil && !fits && !isNull {
		return errors.New("a value of the wrong type")
	}
	return d.err
}

type decoder struct{ scanner }

// value reads the next value, and reports whether it fitted. Null and misfits leave v alone.
func (d *decoder) value(v reflect.Value, how style) bool {
	first, t := d.peek(), v.Type()
	switch kind := t.Kind(); {
	case t == rawType:
		v.SetBytes(d.skip())
	case first == 'n':
		d.skip()
		return false
	case kind == reflect.Pointer:
		target := reflect.New(t.Elem())
		if !d.value(target.Elem(), how) {
			return false
		}
		v.Set(target)
	case t == errorType:
		v.Set(reflect.ValueOf(ReadError(d.skip())))
	case kind == reflect.Interface:
		return json.Unmarshal(d.skip(), v.Addr().Interface()) == nil
	case kind == reflect.Struct && t != timeType:
		if custom, ok := v.Addr().Interface().(json.Unmarshaler); ok && layoutOf(t).isOpaque() {
			return custom.UnmarshalJSON(d.skip()) == nil
		}
		if first != '{' {
			d.skip()
			return false
		}
		d.object(v)
	case kind == reflect.Map && first == '{':
		d.entries(v)
	case kind == reflect.Slice && first == '[':
		d.list(v)
	case first == '"':
		return setText(v, string(d.text()))
	default:
		return setLiteral(v, string(d.skip()), how)
	}
	return true
}

func (d *decoder) object(v reflect.Value) {
	l, start := layoutOf(v.Type()), d.at
	for _, f := range l.defaulted {
		v.FieldByIndex(f.index).SetString(f.fallback)
	}
	d.items('}', func() {
		if f := l.byName[string(d.key())]; f != nil {
			d.value(v.FieldByIndex(f.index), f.style)
		} else {
			d.skip()
		}
	})
	if l.raw != nil {
		v.FieldByIndex(l.raw).SetBytes(d.data[start:d.at:d.at])
	}
}

func (d *decoder) entries(v reflect.Value) {
	v.Set(reflect.MakeMap(v.Type()))
	key, item := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	d.items('}', func() {
		key.SetString(string(d.key()))
		item.SetZero()
		d.value(item, style{})
		v.SetMapIndex(key, item)
	})
}

func (d *decoder) list(v reflect.Value) {
	v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	holdsJSON := v.Type().Elem().Kind() == reflect.Interface
	d.items(']', func() {
		last := v.Len()
		v.Grow(1)
		v.SetLen(last + 1)
		if !d.value(v.Index(last), style{}) && !holdsJSON {
			v.SetLen(last)
		}
	})
}

func setText(v reflect.Value, text string) bool {
	switch {
	case v.Kind() == reflect.String:
		v.SetString(text)
		return true
	case v.Type() == timeType:
		moment, err := time.Parse(time.RFC3339, text)
		v.Set(reflect.ValueOf(moment))
		return err == nil
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		data, err := base64.StdEncoding.DecodeString(text)
		if err == nil {
			v.SetBytes(data)
		}
		return err == nil
	}
	return false
}

func setLiteral(v reflect.Value, literal string, how style) bool {
	if literal == "true" || literal == "false" {
		if v.Kind() == reflect.Bool {
			v.SetBool(literal == "true")
		}
		return v.Kind() == reflect.Bool
	}
	number, err := strconv.ParseFloat(literal, 64)
	switch {
	case err != nil:
		return false
	case v.Type() == timeType:
		v.Set(reflect.ValueOf(time.UnixMilli(saturated(number * float64(how.unit().Milliseconds())))))
	case v.Type() == durationType:
		v.SetInt(saturated(math.Round(number * float64(how.unit()))))
	case v.CanInt():
		v.SetInt(saturated(number))
	case v.CanFloat():
		v.SetFloat(number)
	default:
		return false
	}
	return true
}

// saturated converts without the wrap-around that would make a very long time a negative one.
func saturated(number float64) int64 {
	if number >= math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(max(number, math.MinInt64))
}
