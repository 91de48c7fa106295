package webhookscc

import (
	"reflect"
	"slices"
	"sync"

	"webhooks-cc/go/internal/native"
	"webhooks-cc/go/internal/wire"
)

// A Matcher says whether a capture is the one wanted. Any function will do. In a wait, those that
// this package builds run without calling back into Go, and tell a [TimeoutError] why they failed.
type Matcher func(*Request) bool

// MatchMethod matches the method, in any case.
func MatchMethod(method string) Matcher {
	return builtIn(wire.Object{"type": "method", "method": method})
}

// MatchHeader matches a header with this name, in any case, and exactly this value.
func MatchHeader(name, value string) Matcher {
	return builtIn(wire.Object{"type": "header", "name": name, "value": value})
}

// MatchHeaderPresent matches a header with this name, in any case.
func MatchHeaderPresent(name string) Matcher {
	return builtIn(wire.Object{"type": "header", "name": name})
}

// MatchQueryParam matches a query parameter with exactly this key and value.
func MatchQueryParam(key, value string) Matcher {
	return builtIn(wire.Object{"type": "query_param", "key": key, "value": value})
}

// MatchQueryParamPresent matches a query parameter with exactly this key.
func MatchQueryParamPresent(key string) Matcher {
	return builtIn(wire.Object{"type": "query_param", "key": key})
}

// MatchPath matches the whole path against a glob with *, ** and ?.
func MatchPath(pattern string) Matcher {
	return builtIn(wire.Object{"type": "path", "pattern": pattern})
}

// MatchBodyPath matches a string, number, boolean or nil at a dotted path in the JSON body. Types
// are strict: 1 equals 1.0, but not "1".
func MatchBodyPath(path string, value any) Matcher {
	return builtIn(wire.Object{"type": "body_path", "path": path, "value": wire.Plain{Value: value}})
}

// MatchJSONField is [MatchBodyPath] for one top-level key, which may hold dots.
func MatchJSONField(field string, value any) Matcher {
	return builtIn(wire.Object{"type": "json_field", "field": field, "value": wire.Plain{Value: value}})
}

// MatchBodySubset matches a JSON body that holds subset: the body's objects may have more keys and
// its arrays more items.
func MatchBodySubset(subset any) Matcher {
	return builtIn(wire.Object{"type": "body_subset", "subset": wire.Plain{Value: subset}})
}

// MatchContentType matches the content type, in any case and with any parameters after it.
func MatchContentType(contentType string) Matcher {
	return builtIn(wire.Object{"type": "content_type", "content_type": contentType})
}

// MatchVerified matches a capture whose signature the server found valid.
func MatchVerified() Matcher { return builtIn(wire.Object{"type": "verified"}) }

// MatchUnverified matches a capture whose signature the server found invalid. An unchecked one
// does not match.
func MatchUnverified() Matcher { return builtIn(wire.Object{"type": "unverified"}) }

// MatchAll matches when every matcher does, and so when there are none.
func MatchAll(matchers ...Matcher) Matcher {
	specs, functions := split(matchers)
	return (&parts{wire.Object{"type": "all", "matchers": specs}, functions}).matches
}

// MatchAny matches when at least one matcher does.
func MatchAny(matchers ...Matcher) Matcher {
	if specs, functions := split(matchers); len(functions) == 0 {
		return builtIn(wire.Object{"type": "any", "matchers": specs})
	}
	matchers = slices.Clone(matchers)
	return func(r *Request) bool {
		return slices.ContainsFunc(matchers, func(m Matcher) bool { return m != nil && m(r) })
	}
}

// parts is a matcher as the test that the library runs, and the functions that must pass after it.
type parts struct {
	spec      any
	functions []Matcher
}

func builtIn(spec any) Matcher { return (&parts{spec: spec}).matches }

// A Matcher is a bare function, so the only way to get its parts back is to call it. Given this
// request, one of ours leaves them here. The user's functions never see it.
var probe struct {
	sync.Mutex
	request Request
	found   *parts
}

func (p *parts) matches(r *Request) bool {
	if r == &probe.request {
		probe.found = p
		return false
	}
	return native.Value[bool]("waits.matches", p.spec, r) && p.passesFunctions(r)
}

func (p *parts) passesFunctions(r *Request) bool {
	return !slices.ContainsFunc(p.functions, func(test Matcher) bool { return !test(r) })
}

func (m Matcher) parts() *parts {
	// Every method value of one method has the same code pointer.
	if reflect.ValueOf(m).Pointer() != reflect.ValueOf(new(parts).matches).Pointer() {
		return &parts{functions: []Matcher{m}}
	}
	probe.Lock()
	defer probe.Unlock()
	m(&probe.request)
	return probe.found
}

func split(matchers []Matcher) (specs wire.List, functions []Matcher) {
	for _, m := range matchers {
		if m == nil {
			continue
		}
		p := m.parts()
		if functions = append(functions, p.functions...); p.spec != nil {
			specs = append(specs, p.spec)
		}
	}
	return specs, functions
}

func init() {
	wire.Spread(func(m Matcher) wire.Object {
		p := m.parts()
		if len(p.functions) == 0 {
			return wire.Object{"match": p.spec}
		}
		return wire.Object{"match": p.spec, "predicate": p.passesFunctions}
	})
}
