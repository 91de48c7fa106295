package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
	"time"

	webhookscc "webhooks-cc/go"
	"webhooks-cc/go/verify"
)

const secret = "whsec_00112233445566778899aabbccddeeff"

// byHand is the check of a Stripe signature that one would write with crypto/hmac.
func byHand(body []byte, header http.Header) bool {
	timestamp, signature, _ := strings.Cut(strings.TrimPrefix(header.Get("Stripe-Signature"), "t="), ",v1=")
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(timestamp + "."))
	mac.Write(body)
	given, _ := hex.DecodeString(signature)
	seconds, _ := strconv.ParseInt(timestamp, 10, 64)
	return hmac.Equal(mac.Sum(nil), given) && time.Since(time.Unix(seconds, 0)).Abs() <= 5*time.Minute
}

func signatures(f fixture, target float64) {
	body := []byte(f.captures[0].Body)
	built := must(webhookscc.BuildRequest("https://shop.example/", webhookscc.SendOptions{Provider: "stripe", Secret: secret, Body: body}))
	header := must(built.HTTPRequest(ctx)).Header
	compare("verify "+f.size, "crypto/hmac, by hand", target,
		func() bool { return must(verify.Signature("stripe", body, header, verify.Options{Secret: secret})) },
		func() bool { return byHand(body, header) })
}
