package webhookscc_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	whk "webhooks-cc/go"
)

// A matcherSpec is a matcher as the vectors write it.
type matcherSpec struct {
	Type, Method, Name, Key, Pattern, Path string
	ContentType                            string `json:"content_type"`
	Value, Subset, Subject, From, To       any
	Tag                                    json.RawMessage
	Matchers                               []matcherSpec
}

func (s matcherSpec) build() whk.Matcher {
	var parts []whk.Matcher
	for _, part := range s.Matchers {
		parts = append(parts, part.build())
	}
	text, hasText := s.Value.(string)
	switch {
	case s.Type == "header" && !hasText:
		return whk.MatchHeaderPresent(s.Name)
	case s.Type == "query_param" && !hasText:
		return whk.MatchQueryParamPresent(s.Key)
	}
	return map[string]whk.Matcher{
		"method":       whk.MatchMethod(s.Method),
		"header":       whk.MatchHeader(s.Name, text),
		"query_param":  whk.MatchQueryParam(s.Key, text),
		"path":         whk.MatchPath(s.Pattern),
		"body_path":    whk.MatchBodyPath(s.Path, s.Value),
		"body_subset":  whk.MatchBodySubset(s.Subset),
		"content_type": whk.MatchContentType(s.ContentType),
		"verified":     whk.MatchVerified(),
		"unverified":   whk.MatchUnverified(),
		"email":        whk.MatchEmail(s.query()),
		"all":          whk.MatchAll(parts...),
		"any":          whk.MatchAny(parts...),
	}[s.Type]
}

func (s matcherSpec) query() (query whk.EmailQuery) {
	criterion := func(value any) (string, *regexp.Regexp) {
		pattern, isPattern := value.(map[string]any)
		if !isPattern {
			text, _ := value.(string)
			return text, nil
		}
		if pattern["ignore_case"] == true {
			return "", regexp.MustCompile("(?i)" + pattern["regex"].(string))
		}
		return "", regexp.MustCompile(pattern["regex"].(string))
	}
	if query.Untagged = string(s.Tag) == "null"; !query.Untagged {
		query.Tag = strings.Trim(string(s.Tag), `"`)
	}
	query.Subject, query.SubjectPattern = criterion(s.Subject)
	query.From, query.FromPattern = criterion(s.From)
	query.To, query.ToPattern = criterion(s.To)
	return query
}

func TestMatcherVectors(t *testing.T) {
	var file struct {
		Vectors []struct {
			Name  string
			Input struct {
				Matcher matcherSpec
				Request *whk.Request
			}
			Expected struct{ Matches bool }
		}
	}
	text, _ := os.ReadFile("../conformance/vectors/matchers.json")
	if err := json.Unmarshal(text, &file); err != nil {
		t.Fatal(err)
	}
	for _, vector := range file.Vectors {
		// Go's zero value stands for "not given", so an empty Tag asks for any tag.
		isZero := string(vector.Input.Matcher.Tag) == `""`
		want := vector.Expected.Matches != isZero
		if got := vector.Input.Matcher.build()(vector.Input.Request); got != want {
			t.Errorf("%s: got %v", vector.Name, got)
		}
	}
}

func TestToolsTakeHandWrittenCaptures(t *testing.T) {
	left, right := &whk.Request{Method: "POST", Body: `{"n":1}`}, &whk.Request{Method: "POST", Body: `{"n":2}`}
	diff, err := whk.DiffRequests(left, right, whk.DiffRequestsOptions{})
	if err != nil || diff.Differences.Body.Diff != "n: 1 -> 2" {
		t.Errorf("diff: %+v, %v", diff, err)
	}
	expected := whk.ExpectedRequest{BodyJSON: map[string]any{"n": 1}}
	for request, want := range map[*whk.Request]bool{left: true, right: false} {
		if result, err := whk.AssertRequest(request, expected, whk.AssertRequestOptions{}); err != nil || result.Pass != want {
			t.Errorf("assertion on %s: %+v, %v", request.Body, result, err)
		}
	}
	if command, err := whk.ToCurl(left, "http://localhost"); !strings.Contains(command, `-d '{"n":1}'`) {
		t.Errorf("curl: %q, %v", command, err)
	}
}

func TestMailIsReadWithoutAServer(t *testing.T) {
	mail := &whk.Request{Kind: whk.KindEmail, Email: &whk.EmailCapture{Text: "Code 482 913 https://a.test/blog"}}
	code, _ := whk.ExtractCode(mail)
	link, _ := whk.ExtractLink(mail)
	action, err := whk.ExtractActionLink(mail)
	if code != "482913" || link != "https://a.test/blog" || action != "" || err != nil {
		t.Errorf("got %q, %q, %q, %v", code, link, action, err)
	}
	if address, err := whk.FormatEmailAddress("AB", "", ""); address != "ab@mailhooks.cc" {
		t.Errorf("got %q, %v", address, err)
	}
}

func TestAPrintedCaptureHidesCredentials(t *testing.T) {
	request := &whk.Request{Headers: whk.Headers{"x-gitlab-token": "planted", "accept": "shown"}}
	for _, verb := range []string{"%v", "%+v", "%#v"} {
		if text := fmt.Sprintf(verb, request); strings.Contains(text, "planted") || !strings.Contains(text, "shown") {
			t.Errorf("%s printed %s", verb, text)
		}
	}
}
