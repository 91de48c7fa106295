package native

/*
#include "bridge.h"

#cgo noescape whk_go_verify
#cgo nocallback whk_go_verify
*/
import "C"

import (
	"encoding/binary"
	"runtime"
	"time"

	"webhooks-cc/go/internal/wire"
)

// Mode says what to do about PayPal's certificate, or that a request is a forwarded delivery.
type Mode C.whk_go_mode

// The modes, which bridge.h describes.
const (
	Download  Mode = C.WHK_GO_DOWNLOAD
	Ask       Mode = C.WHK_GO_ASK
	Supplied  Mode = C.WHK_GO_SUPPLIED
	Forwarded Mode = C.WHK_GO_FORWARDED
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

// Verify judges a request by a direct call, which allocates nothing if it is valid. The texts are
// those that bridge.h lists. The result is nil for a valid request, and otherwise JSON.
func Verify(keys *Handle, terms Terms, texts []string, body []byte) ([]byte, error) {
	packed := make([]byte, 0, 512)
	for _, text := range texts {
		packed = append(binary.LittleEndian.AppendUint32(packed, uint32(len(text))), text...)
	}
	var object held
	if keys != nil {
		object = keys.object
	}
	packedData, packedSize := bytesOf(packed)
	bodyData, bodySize := bytesOf(body)
	verdict := C.whk_go_verify(object, C.whk_go_terms{
		mode:          C.whk_go_mode(terms.Mode),
		has_now:       C.bool(!terms.Now.IsZero()),
		has_tolerance: C.bool(terms.HasTolerance),
		ignore_age:    C.bool(terms.IgnoreAge),
		now:           C.int64_t(terms.Now.UnixMilli()),
		tolerance:     C.double(terms.Tolerance.Seconds()),
	}, packedData, packedSize, bodyData, bodySize)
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
