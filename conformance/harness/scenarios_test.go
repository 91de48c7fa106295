package harness

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

// A step of conformance/scenarios.
type step struct {
	Call    string
	Args    []any
	Options map[string]any
	Expect  json.RawMessage
	Error   map[string]any
	Save    string
}

// A runner takes a step in one language. A failure has a kind, a status and a code.
type runner func(s step) (result any, failure map[string]any)

func runScenarios(t *testing.T, start func(*testing.T) runner) {
	for _, path := range find(t, "conformance/scenarios/*.json") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var scenario struct{ Steps []step }
			check(t, json.Unmarshal(read(t, path), &scenario))
			take, saved := start(t), map[string]any{}
			for i, s := range scenario.Steps {
				s.Args, s.Options = fill(s.Args, saved).([]any), fill(s.Options, saved).(map[string]any)
				result, failure := take(s)
				if (failure == nil) != (s.Error == nil) || !holds(failure, s.Error) {
					t.Fatalf("step %d, %s: got the failure %v, want %v", i+1, s.Call, failure, s.Error)
				}
				if s.Expect != nil {
					if want := fill(convert[any](t, s.Expect), saved); !holds(result, want) {
						t.Fatalf("step %d, %s: got %v, want %v", i+1, s.Call, result, want)
					}
				}
				saved[s.Save] = result
			}
		})
	}
}

// convert passes a value through JSON.
func convert[T any](t *testing.T, value any) (result T) {
	t.Helper()
	check(t, json.Unmarshal([]byte(toJSON(t, value)), &result))
	return result
}

func toJSON(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	check(t, err)
	return string(data)
}

// fill replaces each $name.member with what was saved.
func fill(value any, saved map[string]any) any {
	switch value := value.(type) {
	case string:
		path, ok := strings.CutPrefix(value, "$")
		if !ok {
			return value
		}
		found := any(saved)
		for name := range strings.SplitSeq(path, ".") {
			if index, err := strconv.Atoi(name); err == nil {
				found = found.([]any)[index]
			} else {
				found = found.(map[string]any)[name]
			}
		}
		return found
	case []any:
		for i := range value {
			value[i] = fill(value[i], saved)
		}
	case map[string]any:
		for name := range value {
			value[name] = fill(value[name], saved)
		}
	}
	return value
}

func holds(got, want any) bool {
	switch want := want.(type) {
	case nil:
		return got == nil || reflect.ValueOf(got).IsZero()
	case []any:
		items, ok := got.([]any)
		ok = ok && len(items) == len(want)
		for i := range want {
			ok = ok && holds(items[i], want[i])
		}
		return ok
	case map[string]any:
		members, ok := got.(map[string]any)
		for name := range want {
			ok = ok && holds(members[name], want[name])
		}
		return ok
	}
	return got == want
}
