package native

/*
#include "bridge.h"

#cgo noescape whk_go_verify
#cgo nocallback whk_go_verify
*/
import "C"

import (
	"encoding/binary"
	"math"
	"runtime"
	"time"

	"webhooks-cc/go/internal/wire"
)

// Mode says what to do about PayPal's certificate, or that a request is a forwarded delivery.
type Mode byte

// The modes, which sdk-bridge/src/packed.rs describes with the rest of a packed request.
const (
	Download Mode = iota
	Ask
	Supplied
	Forwarded
)

// Terms say how to judge a request.
type Terms struct {
	Mode Mode
	// The zero time means the clock.
	Now          time.Time
	Tolerance    time.Duration
	HasTolerance bool
	IgnoreAge    bool
}

func (t Terms) flags() (flags byte) {
	for bit, isSet := range [...]bool{!t.Now.IsZero(), t.HasTolerance, t.IgnoreAge} {
		if isSet {
			flags |= 1 << bit
		}
	}
	return flags
}

// Verify judges a request by a direct call, which allocates nothing if it is valid. The texts are
// all but the body. The result is nil for a valid request, and otherwise JSON.
func Verify(keys *Handle, terms Terms, texts []string, body []byte) ([]byte, error) {
	le := binary.LittleEndian
	packed := le.AppendUint16(append(make([]byte, 0, 512), byte(terms.Mode), terms.flags()), uint16(len(texts)+1))[:8]
	packed = le.AppendUint64(packed, math.Float64bits(float64(terms.Now.UnixMilli())))
	packed = le.AppendUint64(packed, math.Float64bits(terms.Tolerance.Seconds()))
	for _, text := range texts {
		packed = le.AppendUint32(packed, uint32(len(text)))
	}
	packed = le.AppendUint32(packed, 0) // The body is passed beside the buffer.
	for _, text := range texts {
		packed = append(packed, text...)
	}
	var object held
	if keys != nil {
		object = keys.object
	}
	packedData, packedSize := bytesOf(packed)
	bodyData, bodySize := bytesOf(body)
	verdict := C.whk_go_verify(object, packedData, packedSize, bodyData, bodySize)
	runtime.KeepAlive(keys)
	if !verdict.has_report {
		return nil, nil
	}
	report := event(verdict.report)
	defer release(report.held)
	if report.isFailure() {
		return nil, wire.ReadError(report.text())
	}
	return report.text(), nil
}
