// Package webhookscc captures, sends and verifies webhooks with webhooks.cc.
//
// [NewSandbox] gives capture URLs with no key and no person. [New] makes a client of an account,
// and [Connect] asks a person for access to theirs. [NewLocalServer] runs a compatible server in
// this process, for tests that need no network.
//
// Everything here is safe for concurrent use. In options, a zero value means the default and a
// negative duration means zero. A call that waits parks its goroutine and holds no thread.
// Functions that you pass run on the goroutine of the call that needs them.
package webhookscc
