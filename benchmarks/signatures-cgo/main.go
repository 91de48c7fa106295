// Verifying a Stripe signature, beside the check that one would write with crypto/hmac.
package main

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"log"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/verify"
)

const secret = "whsec_00112233445566778899aabbccddeeff"

func ours(body []byte, header http.Header) bool {
	valid, _ := verify.Signature("stripe", body, header, verify.Options{Secret: secret})
	return valid
}

func byHand(body []byte, header http.Header) bool {
	timestamp, signature, _ := strings.Cut(strings.TrimPrefix(header.Get("Stripe-Signature"), "t="), ",v1=")
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(timestamp + "."))
	mac.Write(body)
	given, _ := hex.DecodeString(signature)
	seconds, _ := strconv.ParseInt(timestamp, 10, 64)
	return hmac.Equal(mac.Sum(nil), given) && time.Since(time.Unix(seconds, 0)).Abs() <= 5*time.Minute
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	for kilobytes, allowed := range map[int]float64{1: 1.25, 100: 1.05} {
		body, calls := bytes.Repeat([]byte("x"), kilobytes*1024), 2000/kilobytes
		built := must(webhookscc.BuildRequest("https://shop.example/", webhookscc.SendOptions{Provider: "stripe", Secret: secret, Body: body}))
		header := must(built.HTTPRequest(context.Background())).Header
		// Short rounds in turns, and the best of each, so that both meet the same machine.
		best := [2]float64{math.Inf(1), math.Inf(1)}
		for round := range 400 {
			check, began := []func([]byte, http.Header) bool{ours, byHand}[round%2], time.Now()
			for range calls {
				if !check(body, header) {
					log.Fatal("the signature does not verify")
				}
			}
			best[round%2] = min(best[round%2], time.Since(began).Seconds()*1e6/float64(calls))
		}
		fmt.Printf(`{"name":"Go: verify %d KB, beside a check written with crypto/hmac","ours":%g,"peer":%g,"unit":"µs","target":%g}`+"\n",
			kilobytes, best[0], best[1], 1/allowed)
	}
}
