package main

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"

	webhookscc "webhooks-cc/go"
)

const plain = "net/http, encoding/json"

// capture is what a user of encoding/json would declare.
type capture struct {
	ID, EndpointID, Method, Path, Body, ContentType, IP, Kind string
	Headers, QueryParams                                      map[string]string
	Size, ReceivedAt                                          int64
	SignatureVerified                                         *bool
}

func do(request *http.Request) []byte {
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	return must(io.ReadAll(response.Body))
}

func parse[T any](text []byte) (value T) {
	return *must(&value, json.Unmarshal(text, &value))
}

func get[T any](path string) T {
	request := must(http.NewRequest(http.MethodGet, client.BaseURL()+"/api/"+path, nil))
	request.Header.Set("Authorization", "Bearer "+os.Getenv("WHK_API_KEY"))
	return parse[T](do(request))
}

func smallCall(f fixture) {
	compare("a small call", plain, 1/1.25,
		func() bool { return must(client.Endpoints.Get(ctx, f.slug)).Slug == f.slug },
		func() bool { return get[map[string]any]("endpoints/" + f.slug)["slug"] == f.slug })
}

func page(f fixture, count string) {
	compare("a page of "+count+" captures of "+f.size, plain, 1/1.25,
		func() bool {
			return len(must(client.Requests.List(ctx, f.slug, webhookscc.ListOptions{Limit: 1000}))) > 0
		},
		func() bool { return len(get[[]capture]("endpoints/"+f.slug+"/requests?limit=1000")) > 0 })
}

func send(f fixture) {
	sink, body := os.Getenv("BENCH_SINK"), f.captures[0].Body
	compare("send "+f.size, "net/http", 1/1.25,
		func() bool { return len(must(client.SendTo(ctx, sink, webhookscc.SendOptions{Body: body})).Body) > 0 },
		func() bool { return len(do(must(http.NewRequest(http.MethodPost, sink, strings.NewReader(body))))) > 0 })
}

func diff(f fixture) {
	left, right := f.captures[0], f.captures[1]
	compare("compare two captures of "+f.size, "go-cmp", 1,
		func() bool {
			return !must(webhookscc.DiffRequests(left, right, webhookscc.DiffRequestsOptions{})).Matches
		},
		func() bool { return cmp.Diff(parse[any]([]byte(left.Body)), parse[any]([]byte(right.Body))) != "" })
}

func waiting() {
	var delays []time.Duration
	for range 51 {
		endpoint := must(client.Endpoints.Create(ctx, webhookscc.CreateEndpointOptions{}))
		sent := make(chan time.Time, 1)
		// Long enough for the wait to be listening.
		time.AfterFunc(20*time.Millisecond, func() {
			sent <- time.Now()
			must(client.SendTo(ctx, endpoint.URL, webhookscc.SendOptions{}))
		})
		must(client.Requests.WaitFor(ctx, endpoint.Slug, webhookscc.WaitOptions{}))
		delays = append(delays, time.Since(<-sent))
	}
	report("capture to `WaitFor` returning", "its budget", 1, median(delays), 3*time.Millisecond)
}
