// A one-thread solver on crypto/sha256 that hashes each prefix once and allocates nothing per try.
//
// Usage: go run pow.go CHALLENGE DIFFICULTY COUNT
package main

import (
	"crypto/sha256"
	"encoding"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/bits"
	"os"
	"strconv"
	"time"
)

func solve(prefix string, difficulty int) string {
	hash := sha256.New()
	hash.Write([]byte(prefix))
	midstate := must(hash.(encoding.BinaryMarshaler).MarshalBinary())
	restorer := hash.(encoding.BinaryUnmarshaler)
	var digits, digest []byte
	for nonce := uint64(0); ; nonce++ {
		check(restorer.UnmarshalBinary(midstate))
		digits = strconv.AppendUint(digits[:0], nonce, 10)
		hash.Write(digits)
		digest = hash.Sum(digest[:0])
		if bits.LeadingZeros32(binary.BigEndian.Uint32(digest)) >= difficulty {
			return string(digits)
		}
	}
}

func main() {
	difficulty := must(strconv.Atoi(os.Args[2]))
	nonces := make([]string, must(strconv.Atoi(os.Args[3])))
	started := time.Now()
	for index := range nonces {
		nonces[index] = solve(fmt.Sprintf("%s.%d.", os.Args[1], index), difficulty)
	}
	result := map[string]any{"seconds": time.Since(started).Seconds(), "nonces": nonces}
	check(json.NewEncoder(os.Stdout).Encode(result))
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
