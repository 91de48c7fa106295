package harness

import (
	"encoding/json"
	"path/filepath"
	"strconv"
	"testing"
)

// matcherSpec is a matcher in conformance/vectors/matchers.json.
type matcherSpec struct {
	Type, Method, Name, Key, Pattern, Path string
	ContentType                            string `json:"content_type"`
	Value, Subset                          json.RawMessage
	Matchers                               []json.RawMessage
}

func runMatcherVectors(t *testing.T, matches func(matcher, request json.RawMessage) any) {
	var file struct {
		Vectors []struct {
			Name     string
			Input    struct{ Matcher, Request json.RawMessage }
			Expected struct{ Matches bool }
		}
	}
	check(t, json.Unmarshal(read(t, filepath.Join(root, "conformance/vectors/matchers.json")), &file))
	if len(file.Vectors) == 0 {
		t.Fatal("there are no vectors")
	}
	for _, vector := range file.Vectors {
		if got := matches(vector.Input.Matcher, vector.Input.Request); got != vector.Expected.Matches {
			t.Errorf("%s: got %v", vector.Name, got)
		}
	}
}

func TestCMatcherVectors(t *testing.T) {
	ask := startC(t, compileRunner(t))
	// The runner keeps a stack of matchers.
	var push func(json.RawMessage)
	push = func(source json.RawMessage) {
		spec := convert[matcherSpec](t, source)
		kind, first, second := spec.Type, spec.Method+spec.Name+spec.Key+spec.Pattern+spec.Path+spec.ContentType, ""
		switch kind {
		case "header", "query_param":
			if value := convert[*string](t, spec.Value); value != nil {
				second = *value
			} else {
				kind += "_present"
			}
		case "body_path", "body_subset":
			second = string(spec.Value) + string(spec.Subset)
		case "email":
			second = string(source)
		case "all", "any":
			first = strconv.Itoa(len(spec.Matchers))
		}
		for _, part := range spec.Matchers {
			push(part)
		}
		ask("match."+kind, first, second, "")
	}
	runMatcherVectors(t, func(matcher, request json.RawMessage) any {
		push(matcher)
		result, _ := ask("matcher.matches", string(request), "", "")
		return result
	})
}
