package harness

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	webhookscc "webhooks-cc/go"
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

func TestGoMatcherVectors(t *testing.T) {
	runMatcherVectors(t, func(matcher, request json.RawMessage) any {
		return goMatcher(t, matcher)(convert[*webhookscc.Request](t, request))
	})
}

func goMatcher(t *testing.T, source json.RawMessage) webhookscc.Matcher {
	spec := convert[matcherSpec](t, source)
	var parts []webhookscc.Matcher
	for _, part := range spec.Matchers {
		parts = append(parts, goMatcher(t, part))
	}
	switch spec.Type {
	case "method":
		return webhookscc.MatchMethod(spec.Method)
	case "header":
		if value := convert[*string](t, spec.Value); value != nil {
			return webhookscc.MatchHeader(spec.Name, *value)
		}
		return webhookscc.MatchHeaderPresent(spec.Name)
	case "query_param":
		if value := convert[*string](t, spec.Value); value != nil {
			return webhookscc.MatchQueryParam(spec.Key, *value)
		}
		return webhookscc.MatchQueryParamPresent(spec.Key)
	case "path":
		return webhookscc.MatchPath(spec.Pattern)
	case "body_path":
		return webhookscc.MatchBodyPath(spec.Path, spec.Value)
	case "body_subset":
		return webhookscc.MatchBodySubset(spec.Subset)
	case "content_type":
		return webhookscc.MatchContentType(spec.ContentType)
	case "verified":
		return webhookscc.MatchVerified()
	case "unverified":
		return webhookscc.MatchUnverified()
	case "email":
		return webhookscc.MatchEmail(emailQuery(convert[map[string]any](t, source)))
	case "all":
		return webhookscc.MatchAll(parts...)
	case "any":
		return webhookscc.MatchAny(parts...)
	}
	t.Fatalf("Go has no matcher %s", spec.Type)
	return nil
}

func emailQuery(spec map[string]any) (query webhookscc.EmailQuery) {
	criterion := func(name string) (string, *regexp.Regexp) {
		pattern, ok := spec[name].(map[string]any)
		if !ok {
			text, _ := spec[name].(string)
			return text, nil
		}
		flags := map[any]string{true: "(?i)"}[pattern["ignore_case"]]
		return "", regexp.MustCompile(flags + pattern["regex"].(string))
	}
	tag, isGiven := spec["tag"]
	query.Tag, _ = tag.(string)
	query.Untagged = isGiven && tag == nil
	query.Subject, query.SubjectPattern = criterion("subject")
	query.From, query.FromPattern = criterion("from")
	query.To, query.ToPattern = criterion("to")
	return query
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
