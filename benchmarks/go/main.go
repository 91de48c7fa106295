// The Go package, beside what one would write with the standard library.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"slices"
	"time"

	webhookscc "webhooks-cc/go"
)

const (
	roundTime      = 2 * time.Millisecond
	comparisonTime = 600 * time.Millisecond
	fewestRounds   = 9
)

var (
	ctx    = context.Background()
	client = must(webhookscc.New())
)

// fixture is an endpoint whose captures all have one size.
type fixture struct {
	size, slug string
	captures   []*webhookscc.Request
}

func load(size, variable string) fixture {
	slug := os.Getenv(variable)
	return fixture{size, slug, must(client.Requests.List(ctx, slug, webhookscc.ListOptions{Limit: 2}))}
}

func main() {
	small, large := load("1 KB", "BENCH_SMALL"), load("100 KB", "BENCH_LARGE")
	smallCall(small)
	page(small, "1,000")
	page(large, "10")
	waiting()
	for _, f := range []fixture{small, large} {
		send(f)
		diff(f)
	}
	signatures(small, 1/1.25)
	signatures(large, 1/1.05)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func round(job func() bool) time.Duration {
	began, calls := time.Now(), 0
	for time.Since(began) < roundTime {
		// In growing batches, so that reading the clock costs nothing.
		for range max(calls, 1) {
			if calls++; !job() {
				log.Fatal("a job gave the wrong result")
			}
		}
	}
	return time.Since(began) / time.Duration(calls)
}

func compare(name, beside string, target float64, ours, peer func() bool) {
	var ourRounds, peerRounds []time.Duration
	for began := time.Now(); len(ourRounds) < fewestRounds || time.Since(began) < comparisonTime; {
		ourRounds, peerRounds = append(ourRounds, round(ours)), append(peerRounds, round(peer))
	}
	report(name, beside, target, median(ourRounds), median(peerRounds))
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func report(name, beside string, target float64, ours, peer time.Duration) {
	json.NewEncoder(os.Stdout).Encode(map[string]any{
		"name": name, "beside": beside, "target": target, "ours": ours.Seconds(), "peer": peer.Seconds(),
	})
}
