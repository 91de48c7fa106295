// Go's part in the credential file's trip.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	webhookscc "webhooks-cc/go"
)

func main() {
	if os.Args[1] == "sandbox" {
		sandbox, err := webhookscc.NewSandbox(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(sandbox.RegistrationID())
		return
	}
	switch _, err := webhookscc.Connected(context.Background()); {
	case err == nil:
		fmt.Println("yes")
	case errors.Is(err, webhookscc.ErrNotConnected):
		fmt.Println("no")
	default:
		log.Fatal(err)
	}
}
