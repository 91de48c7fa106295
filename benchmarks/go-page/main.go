// Times a page of 1,000 one-kilobyte captures, beside net/http with encoding/json.
//
// The page is the local server's, replayed from memory so that the server's share of the time
// does not bring the two clients closer together.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	webhookscc "webhooks-cc/go"
)

const captures, rounds = 1000, 60

// capture is what a user of encoding/json would declare.
type capture struct {
	ID, EndpointID, Method, Path, Body, ContentType, IP, Kind string
	Headers, QueryParams                                      map[string]string
	Size, ReceivedAt                                          int64
	SignatureVerified                                         *bool
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func fetch(url, key string) []byte {
	request := must(http.NewRequest(http.MethodGet, url, nil))
	request.Header.Set("Authorization", "Bearer "+key)
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	return must(io.ReadAll(response.Body))
}

func realPage(ctx context.Context) []byte {
	server := must(webhookscc.NewLocalServer(ctx, webhookscc.LocalServerOptions{}))
	defer server.Close()
	client := must(server.Client())
	endpoint := must(client.Endpoints.Create(ctx, webhookscc.CreateEndpointOptions{}))
	item := `{"sku":"A-1042","name":"Espresso cup","quantity":2,"price":1250},`
	for i := range captures {
		body := fmt.Sprintf(`{"items":[%s{}],"order":%d}`, strings.Repeat(item, 1000/len(item)), i)
		must(client.SendTo(ctx, endpoint.URL, webhookscc.SendOptions{Body: body}))
	}
	return fetch(fmt.Sprintf("%s/api/endpoints/%s/requests?limit=%d", server.BaseURL(), endpoint.Slug, captures), server.APIKey())
}

func milliseconds(read func() int) float64 {
	start := time.Now()
	if count := read(); count != captures {
		log.Fatalf("read %d captures", count)
	}
	return time.Since(start).Seconds() * 1000
}

func main() {
	ctx := context.Background()
	page := realPage(ctx)
	replay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(page)))
		w.Write(page)
	}))
	defer replay.Close()
	client := must(webhookscc.New(webhookscc.WithAPIKey("whcc_key"), webhookscc.WithBaseURL(replay.URL)))

	var ours, peer []float64
	for range rounds {
		ours = append(ours, milliseconds(func() int {
			return len(must(client.Requests.List(ctx, "slug", webhookscc.ListOptions{Limit: captures})))
		}))
		peer = append(peer, milliseconds(func() int {
			var rows []capture
			return len(*must(&rows, json.Unmarshal(fetch(replay.URL, "whcc_key"), &rows)))
		}))
	}
	slices.Sort(ours)
	slices.Sort(peer)
	json.NewEncoder(os.Stdout).Encode(map[string]any{
		"name": "Go: a page of 1,000 captures, beside net/http with encoding/json",
		"ours": ours[rounds/2], "peer": peer[rounds/2], "unit": "ms", "target": 1 / 1.25,
	})
}
