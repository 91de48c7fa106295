// Package native calls the operations of the native library.
//
// An operation is named by its path in the bridge's table. Arguments of type *Handle travel as
// objects, and all others as JSON.
package native

/*
#include "bridge.h"

extern void whkGoDeliver(uintptr_t key, whk_go_event event);
*/
import "C"

import (
	"bytes"
	"runtime"
	"runtime/cgo"
	"unsafe"
)

func init() {
	C.whk_go_load()
}

// held is something that the library keeps until it is released.
type held = *C.whk_go_held

// The runtime starts a thread for each goroutine that is slow to return from C, so a burst of
// calls on a busy machine would start thousands. Only this many enter at once.
var entries = make(chan struct{}, min(max(runtime.NumCPU(), 4), 16))

func enter(call func()) {
	entries <- struct{}{}
	defer func() { <-entries }()
	call()
}

func release(thing held) {
	enter(func() { C.whk_go_release(thing) })
}

func cancel(call held) {
	enter(func() { C.whk_go_cancel(call) })
}

func start[T any](data []T) *T { return unsafe.SliceData(data) }

func bytesOf(data []byte) (*C.uint8_t, C.size_t) {
	return (*C.uint8_t)(start(data)), C.size_t(len(data))
}

func answer(question held, hasFailed bool, text []byte) {
	data, size := bytesOf(text)
	enter(func() { C.whk_go_answer(question, C.bool(hasFailed), data, size) })
}

// event is what a call reports.
type event C.whk_go_event

func (e event) isQuestion() bool { return e.kind == C.WHK_GO_QUESTION }
func (e event) isHandle() bool   { return e.kind == C.WHK_GO_HANDLE }
func (e event) isFailure() bool  { return e.kind == C.WHK_GO_FAILURE }

// text copies the event's JSON out of the library's memory.
func (e event) text() []byte {
	return bytes.Clone(unsafe.Slice((*byte)(e.data), e.len))
}

func (c *call) runNow() (last event) {
	path, pathSize := bytesOf([]byte(c.path))
	json, jsonSize := bytesOf(c.json)
	objects := c.objects()
	enter(func() {
		last = event(C.whk_go_run(path, pathSize, start(objects), C.size_t(len(objects)), json, jsonSize))
	})
	runtime.KeepAlive(c.handles)
	return last
}

// begin starts the call, whose events then arrive in the inbox.
func (c *call) begin(events *inbox) (running held) {
	path, pathSize := bytesOf([]byte(c.path))
	json, jsonSize := bytesOf(c.json)
	objects, key := c.objects(), C.size_t(cgo.NewHandle(events))
	enter(func() {
		running = C.whk_go_start(path, pathSize, start(objects), C.size_t(len(objects)), json, jsonSize,
			(*[0]byte)(C.whkGoDeliver), key)
	})
	runtime.KeepAlive(c.handles)
	return running
}

// whkGoDeliver runs on the library's threads, so it only queues the event.
//
//export whkGoDeliver
func whkGoDeliver(key C.uintptr_t, reported C.whk_go_event) {
	handle := cgo.Handle(key)
	events := handle.Value().(*inbox)
	if !event(reported).isQuestion() {
		handle.Delete()
	}
	events.put(event(reported))
}
