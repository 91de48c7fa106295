// Captures a webhook in a sandbox, with no key and no network.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"strings"

	webhookscc "webhooks-cc/go"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	server, err := webhookscc.NewLocalServer(ctx, webhookscc.LocalServerOptions{})
	if err != nil {
		return err
	}
	defer server.Close()

	// For the hosted service: webhookscc.NewSandbox(ctx).
	sandbox, err := server.Sandbox(ctx)
	if err != nil {
		return err
	}
	endpoint, err := sandbox.Endpoints.Create(ctx)
	if err != nil {
		return err
	}
	fmt.Println("Send webhooks to", endpoint.URL)

	// The code under test would do this.
	response, err := http.Post(endpoint.URL, "application/json", strings.NewReader(`{"event":"order.paid"}`))
	if err != nil {
		return err
	}
	defer response.Body.Close()

	request, err := sandbox.Requests.WaitFor(ctx, endpoint.Slug, webhookscc.WaitOptions{
		Match: webhookscc.MatchBodyPath("event", "order.paid"),
	})
	if err != nil {
		return err
	}
	fmt.Println("Captured", request.Method, request.Body)
	return nil
}
