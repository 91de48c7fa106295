package verify_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"reflect"
	"testing"
	"time"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/verify"
)

type bodies struct {
	Body       *string         `json:"body"`
	BodyBase64 []byte          `json:"body_base64"`
	BodyJSON   json.RawMessage `json:"body_json"`
	BodyForm   map[string]any  `json:"body_form"`
}

// bytes gives the body as a Go handler has it, which is never parsed.
func (b bodies) bytes() []byte {
	form := url.Values{}
	for name, value := range b.BodyForm {
		text, _ := json.Marshal(value)
		if plain, ok := value.(string); ok {
			text = []byte(plain)
		}
		form.Set(name, string(text))
	}
	switch {
	case b.Body != nil:
		return []byte(*b.Body)
	case b.BodyForm != nil:
		return []byte(form.Encode())
	}
	return b.BodyBase64
}

// ordered is a value that keeps the order of its keys, as a map would not.
type ordered struct{ text json.RawMessage }

func (o ordered) MarshalJSON() ([]byte, error) { return o.text, nil }

type expected struct {
	bodies
	Error, Code, Method string
	Valid               bool
	Headers             map[string]string
	Result              any
	Generated           []string `json:"generated_headers"`
	Sample              bool     `json:"sample_body"`
	CertificateURL      string   `json:"certificate_url"`
}

type vector[Headers any] struct {
	Name, Differs string
	Input         struct {
		bodies
		URL, Provider, Secret, Method, Template, Event, Certificate, Function string

		Headers   Headers
		Timestamp *int64
		Now       int64
		Tolerance *float64 `json:"tolerance_seconds"`
		MessageID string   `json:"message_id"`
		PublicKey string   `json:"public_key"`
	}
	Expected expected
}

type file[Headers any] struct {
	Vectors      []vector[Headers]
	Certificates map[string]string
}

type differences struct {
	Signing map[string]map[string]string
	Verify  map[string]expected
}

func load[T any](t testing.TB, name string) (content T) {
	data, err := os.ReadFile("../../conformance/vectors/" + name + ".json")
	if err = errors.Join(err, json.Unmarshal(data, &content)); err != nil {
		t.Fatal(err)
	}
	return content
}

func headerOf(pairs [][2]string) http.Header {
	header := http.Header{}
	for _, pair := range pairs {
		header.Add(pair[0], pair[1])
	}
	return header
}

func moment(millis int64) time.Time {
	if millis == 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis)
}

func same(t *testing.T, name string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", name, got, want)
	}
}

func TestSigningVectors(t *testing.T) {
	changes := load[differences](t, "provider-differences").Signing
	for _, v := range load[file[map[string]string]](t, "signing").Vectors {
		in, want := v.Input, v.Expected
		opts := webhookscc.SendOptions{
			Provider: in.Provider, Secret: in.Secret, Method: in.Method, Headers: in.Headers,
			Template: in.Template, Event: in.Event, MessageID: in.MessageID,
		}
		if in.Timestamp != nil {
			opts.Timestamp = time.Unix(*in.Timestamp, 0)
		}
		if in.BodyJSON != nil {
			opts.Body = ordered{in.BodyJSON}
		} else if body := in.bytes(); body != nil {
			opts.Body = body
		}
		built, err := webhookscc.BuildRequest(in.URL, opts)
		if err != nil || want.Error != "" {
			same(t, fmt.Sprint(v.Name, ": ", err), []any{err != nil, webhookscc.ErrorCode(err)}, []any{want.Error != "", want.Error})
			continue
		}
		maps.Copy(want.Headers, changes[v.Name])
		maps.DeleteFunc(want.Headers, func(_, value string) bool { return value == "" })
		for _, name := range want.Generated {
			want.Headers[name] = built.Headers[name]
		}
		same(t, v.Name, []any{built.Method, built.URL, map[string]string(built.Headers)}, []any{want.Method, in.URL, want.Headers})
		if want.Sample {
			same(t, v.Name, len(built.Body) > 20, true)
		} else {
			same(t, v.Name, built.Body, want.bytes())
		}
	}
}

func TestVerifyVectors(t *testing.T) {
	changes := load[differences](t, "provider-differences").Verify
	// Go has only bytes, which lose their BOM.
	changes["mailgun/text-with-bom"] = expected{Valid: true}
	all := load[file[[][2]string]](t, "verify")
	for _, v := range all.Vectors {
		in, asked := v.Input, ""
		opts := verify.Options{Secret: in.Secret, PublicKey: in.PublicKey, URL: in.URL, Method: in.Method, Now: moment(in.Now)}
		opts.FetchCertificate = func(url string) (string, error) {
			if asked = url; in.Certificate == "" {
				return "", os.ErrNotExist
			}
			return all.Certificates[in.Certificate], nil
		}
		if v.Differs == "replay-window" {
			result, _ := verify.Check(in.Provider, in.bytes(), headerOf(in.Headers), opts)
			same(t, v.Name, []any{result.Valid, string(result.Reason)}, []any{false, "too_old"})
		}
		want, isChanged := changes[v.Name]
		if !isChanged {
			want = v.Expected
		}
		opts.IgnoreAge = in.Provider != "hubspot"
		valid, err := verify.Signature(in.Provider, in.bytes(), headerOf(in.Headers), opts)
		code := webhookscc.ErrorCode(err)
		if errors.Is(err, verify.ErrCertificateUnavailable) && errors.Is(err, os.ErrNotExist) {
			code = "certificate_unavailable"
		}
		same(t, v.Name, []any{valid, err != nil, code, asked}, []any{want.Valid, want.Error != "", want.Error, want.CertificateURL})
	}
}

func forward(v vector[[][2]string]) (any, error) {
	in := v.Input
	opts := []verify.Option{verify.WithNow(moment(in.Now))}
	if in.Tolerance != nil {
		opts = append(opts, verify.WithTolerance(time.Duration(*in.Tolerance*float64(time.Second))))
	}
	body, headers := in.bytes(), headerOf(in.Headers)
	switch in.Function {
	case "verify_forwarded_email":
		return verify.ForwardedEmail(body, headers, in.Secret, opts...)
	case "verify_forwarded_request":
		return verify.ForwardedRequest(body, headers, in.Secret, opts...)
	case "verify_forwarded_json":
		return verify.ForwardedJSON(body, headers, in.Secret, opts...)
	}
	info, err := verify.RelayedRequest(body, headers, in.Secret)
	if err != nil {
		return nil, err
	}
	result := map[string]any{"request_id": info.RequestID, "received_at": info.ReceivedAt, "endpoint": nil, "attempt": nil}
	if info.Endpoint != "" {
		result["endpoint"] = info.Endpoint
	}
	if info.Attempt != 0 {
		result["attempt"] = info.Attempt
	}
	return result, nil
}

func TestForwardingVectors(t *testing.T) {
	for _, v := range load[file[[][2]string]](t, "forwarding").Vectors {
		result, err := forward(v)
		var got expected
		if refusal := new(verify.Error); errors.As(err, &refusal) {
			got.Code = refusal.Code
		} else if err != nil {
			got.Error = webhookscc.ErrorCode(err)
			same(t, v.Name, errors.Is(err, verify.ErrEmptyKey), got.Error == "empty_key")
		} else if text, err := json.Marshal(result); errors.Join(err, json.Unmarshal(text, &got.Result)) != nil {
			t.Errorf("%s: the result is not JSON", v.Name)
		}
		if event, ok := result.(*verify.Event); ok && err == nil {
			same(t, v.Name, event.ID, headerOf(v.Input.Headers).Get("webhook-id"))
		}
		same(t, v.Name, got, v.Expected)
	}
}
