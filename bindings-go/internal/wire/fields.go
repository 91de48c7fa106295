// Package wire converts between Go values and the JSON of webhooks.cc.
//
// It follows the json struct tags, and differs from encoding/json where the models need it: a
// time.Time is epoch milliseconds, a time.Duration is milliseconds, a member of the wrong type
// counts as missing, and text that is not UTF-8 is refused rather than altered. A page is read in
// one pass; an UnmarshalJSON method that keeps each row's source would scan it four times.
//
// A wire struct tag refines a field:
//
//	iso        the time is ISO 8601 text
//	seconds    the time or duration counts seconds
//	body       the value is a [Body]
//	text       a []byte in an interface is text, not base64
//	secret     [Redacted] hides the value
//	raw        the field receives the object's own JSON
//	alias=x    x is another name for the member
//	default=x  the text when the member is missing
package wire

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"
	"time"
)

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
	errorType    = reflect.TypeFor[error]()
	rawType      = reflect.TypeFor[json.RawMessage]()
)

// style says how a value is written, where its type leaves a choice.
type style struct{ iso, seconds, body, text bool }

func (s style) unit() time.Duration {
	if s.seconds {
		return time.Second
	}
	return time.Millisecond
}

type field struct {
	style
	name     string
	index    []int
	omitZero bool
	fallback string
}

// layout is a struct as a JSON object. The fields of an embedded struct count as its own.
type layout struct {
	fields    []*field
	byName    map[string]*field
	defaulted []*field
	raw       []int
}

// isOpaque reports whether the struct's own JSON methods must be used. Those of a struct with
// tagged fields are this package's, so calling them would only recurse.
func (l *layout) isOpaque() bool { return len(l.fields) == 0 }

var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	if known, ok := layouts.Load(t); ok {
		return known.(*layout)
	}
	l := &layout{byName: map[string]*field{}}
	for _, member := range reflect.VisibleFields(t) {
		if member.IsExported() && !member.Anonymous {
			l.add(member)
		}
	}
	layouts.Store(t, l)
	return l
}

func (l *layout) add(member reflect.StructField) {
	name, option, _ := strings.Cut(member.Tag.Get("json"), ",")
	f := &field{name: name, index: member.Index, omitZero: option == "omitzero"}
	for setting := range strings.SplitSeq(member.Tag.Get("wire"), ",") {
		switch key, value, _ := strings.Cut(setting, "="); key {
		case "iso":
			f.iso = true
		case "seconds":
			f.seconds = true
		case "body":
			f.body = true
		case "text":
			f.text = true
		case "raw":
			l.raw = member.Index
		case "alias":
			l.byName[value] = f
		case "default":
			f.fallback = value
			l.defaulted = append(l.defaulted, f)
		}
	}
	if name != "" && name != "-" {
		l.fields = append(l.fields, f)
		l.byName[name] = f
	}
}
