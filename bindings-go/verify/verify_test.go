package verify_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/verify"
)

const (
	target = "https://shop.example/hooks"
	secret = "00112233445566778899aabbccddeeff"
)

func build(t *testing.T, opts webhookscc.SendOptions) (*webhookscc.BuiltRequest, http.Header) {
	opts.Secret = secret
	built, err := webhookscc.BuildRequest(target, opts)
	if err != nil {
		t.Fatal(err)
	}
	request, err := built.HTTPRequest(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return built, request.Header
}

func TestEveryProviderVerifiesThroughEveryKindOfHeaders(t *testing.T) {
	type pair struct{ PrivateKey, PublicKey, Certificate string }
	file := load[struct{ Discord, SendGrid, PayPal pair }](t, "test-keys")
	keys := map[string]pair{"discord": file.Discord, "sendgrid": file.SendGrid, "paypal": file.PayPal}
	for _, provider := range verify.Providers() {
		key := keys[provider]
		built, header := build(t, webhookscc.SendOptions{Provider: provider, PrivateKey: key.PrivateKey})
		literal := http.Header{}
		for name, value := range built.Headers {
			literal[strings.ToUpper(name)] = []string{value}
		}
		opts := verify.Options{Secret: secret, PublicKey: key.PublicKey, URL: target}
		opts.FetchCertificate = func(string) (string, error) { return key.Certificate, nil }
		for _, headers := range []verify.Headers{header, literal, built.Headers} {
			result, err := verify.Check(provider, built.Body, headers, opts)
			same(t, provider, []any{result, err}, []any{verify.Result{Valid: true}, nil})
		}
		valid, err := verify.Signature(provider, nil, nil, opts)
		same(t, provider, []any{valid, err}, []any{false, nil})

		info, known := webhookscc.TemplateProvider(provider)
		found, _ := webhookscc.DetectWebhookProvider(&webhookscc.Request{Headers: built.Headers, Body: string(built.Body)})
		same(t, provider, []any{known, info.Provider, found}, []any{true, provider, provider})
	}
}

func TestAVerifierTakesSeveralSecretsAndSaysWhy(t *testing.T) {
	signed := time.Unix(1_700_000_000, 0)
	built, header := build(t, webhookscc.SendOptions{Provider: "stripe", Timestamp: signed})
	verifier, err := verify.NewVerifier("stripe", "old", secret)
	if err != nil {
		t.Fatal(err)
	}
	later := verify.Options{Now: signed.Add(7 * time.Minute)}
	result, _ := verifier.Check(built.Body, header, later)
	same(t, "late", []any{string(result.Reason), result.AgeSeconds}, []any{"too_old", 420.0})
	later.Tolerance = time.Hour
	valid, _ := verifier.Signature(built.Body, header, later)
	same(t, "tolerated", valid, true)

	_, err = verify.NewVerifier("stripe")
	same(t, "no keys", webhookscc.ErrorCode(err), "missing_secret")
}

func TestACaptureIsJudgedAsOfItsArrival(t *testing.T) {
	signed := time.Unix(1_700_000_000, 0)
	built, _ := build(t, webhookscc.SendOptions{Provider: "stripe", Timestamp: signed})
	captured := &webhookscc.Request{ID: "1", Headers: built.Headers, Body: string(built.Body), ReceivedAt: signed}
	result, err := captured.Verify(t.Context(), webhookscc.VerifyOptions{Provider: "stripe", Secret: secret})
	if err != nil || !result.Valid || !webhookscc.IsStripeWebhook(captured) {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestAValidRequestAllocatesNothing(t *testing.T) {
	built, header := build(t, webhookscc.SendOptions{Provider: "stripe"})
	allocations := testing.AllocsPerRun(10, func() {
		if valid, _ := verify.Signature("stripe", built.Body, header, verify.Options{Secret: secret}); !valid {
			t.Error("invalid")
		}
	})
	same(t, "allocations", allocations, 0.0)
}

func TestSecretsAreNotPrinted(t *testing.T) {
	built, _ := build(t, webhookscc.SendOptions{Provider: "telegram"})
	opts := verify.Options{Secret: secret}
	if printed := fmt.Sprintf("%v %+v %#v %+v", opts, opts, opts, built); strings.Contains(printed, secret) {
		t.Error(printed)
	}
}
