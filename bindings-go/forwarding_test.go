package webhookscc_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	webhookscc "webhooks-cc/go"
)

func TestDestinationsCountInDurationsAndDeliver(t *testing.T) {
	a, ctx := newAccount(t), t.Context()
	target := must(a.Endpoints.Create(ctx, webhookscc.CreateEndpointOptions{}))
	made := must(a.Destinations.Create(ctx, a.slug, webhookscc.DestinationInput{
		URL:          webhookscc.Value(target.URL),
		Name:         webhookscc.Value("shop"),
		Format:       webhookscc.Value(webhookscc.FormatTemplate),
		BodyTemplate: webhookscc.Value[any](map[string]any{"said": "{{body}}"}),
		Headers:      webhookscc.Value([]webhookscc.DestinationHeaderInput{{Name: "X-Key", Value: "hush"}}),
		Delay:        webhookscc.Value(time.Minute),
	}))
	equal(t, made.Delay, time.Minute)
	equal(t, made.Retry, 24*time.Hour)

	changed := must(a.Destinations.Update(ctx, a.slug, made.ID, webhookscc.DestinationInput{
		Name:  webhookscc.Null[string](),
		Retry: webhookscc.Value[time.Duration](0),
	}))
	equal(t, changed.Name, "")
	equal(t, changed.Retry, 0)
	equal(t, changed.Delay, time.Minute)

	a.send("hello")
	log := must(a.Forwarding.Deliveries(ctx, a.slug, webhookscc.ListDeliveriesOptions{}))
	equal(t, log[0].Status, webhookscc.DeliveryPending)
	check(a.server.AdvanceClock(time.Minute))
	arrived := must(a.Requests.WaitFor(ctx, target.Slug, webhookscc.WaitOptions{}))
	equal(t, arrived.Body, `{"said":"hello"}`)
	equal(t, arrived.Header("x-key"), "hush")

	rotated := must(a.Destinations.RotateSecret(ctx, a.slug, made.ID))
	equal(t, must(a.Destinations.Secret(ctx, a.slug, made.ID)), rotated)
	equal(t, must(a.Destinations.Test(ctx, a.slug, made.ID, webhookscc.TestDestinationOptions{})).Delivered, true)
	check(a.Destinations.Delete(ctx, a.slug, made.ID))
	fails(t, errorOf(a.Destinations.Get(ctx, a.slug, made.ID)), webhookscc.ErrNotFound, "Destination")
}

func TestADestinationsSecretsAreNotPrinted(t *testing.T) {
	header := webhookscc.DestinationHeaderInput{Name: "X-Key", Value: "hush"}
	input := webhookscc.DestinationInput{
		MailgunSigningKey: webhookscc.Value("hush"),
		Headers:           webhookscc.Value([]webhookscc.DestinationHeaderInput{header}),
	}
	printed := fmt.Sprintf("%[1]v %+[1]v %#[1]v %[2]v %#[2]v", input, header)
	equal(t, strings.Contains(printed, "hush"), false)
	equal(t, strings.Contains(printed, "MailgunSigningKey:[redacted]"), true)

	var logged strings.Builder
	slog.New(slog.NewJSONHandler(&logged, nil)).Info("nested",
		"configure", webhookscc.ConfigureForwardingOptions{Headers: input.Headers},
		"preview", webhookscc.PreviewDestinationOptions{Destination: &input})
	equal(t, strings.Contains(logged.String(), "hush"), false)
}

func TestATemplateMayBeJSONTextAndItsMistakesAreNamed(t *testing.T) {
	a, ctx := newAccount(t), t.Context()
	posts := []webhookscc.ResponseRuleCondition{{Field: "method", Op: "eq", Value: "POST"}}
	input := webhookscc.DestinationInput{
		URL:          webhookscc.Value(must(a.Endpoints.Get(ctx, a.slug)).URL),
		Filter:       webhookscc.Value(webhookscc.DestinationFilter{Conditions: posts}),
		BodyTemplate: webhookscc.Value[any]("{{method}}"),
	}
	fails(t, errorOf(a.Destinations.Create(ctx, a.slug, input)), webhookscc.ErrInvalidInput, "set format to template")

	input.Format = webhookscc.Value(webhookscc.FormatTemplate)
	preview := func(template any) (*webhookscc.DestinationPreview, error) {
		input.BodyTemplate = webhookscc.Value(template)
		return a.Destinations.Preview(ctx, a.slug, webhookscc.PreviewDestinationOptions{Destination: &input})
	}
	const text = `{"a": "{{method}}"}`
	for _, template := range []any{text, []byte(text)} {
		shown := must(preview(template))
		equal(t, shown.Delivery.Body, `{"a":"POST"}`)
		equal(t, len(shown.Warnings), 0)
	}
	fails(t, errorOf(preview(`{"a": {{method}}}`)), webhookscc.ErrInvalidInput, "not JSON")
	warnings := must(preview([]string{"{{.Subject}}", "{{method | uper}} x", "{{method"})).Warnings
	equal(t, len(warnings), 3)
	equal(t, strings.HasPrefix(warnings[1], "{{method | uper}} is not"), true)
}
