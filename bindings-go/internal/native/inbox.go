package native

import "sync"

// inbox holds a call's events. Putting never blocks, because it happens on the library's threads.
type inbox struct {
	mutex   sync.Mutex
	events  []event
	arrival chan struct{}
}

func newInbox() *inbox {
	return &inbox{arrival: make(chan struct{}, 1)}
}

func (b *inbox) put(e event) {
	b.mutex.Lock()
	b.events = append(b.events, e)
	b.mutex.Unlock()
	select {
	case b.arrival <- struct{}{}:
	default:
	}
}

// take waits for the next event, or until stop is closed.
func (b *inbox) take(stop <-chan struct{}) (event, bool) {
	for {
		b.mutex.Lock()
		if len(b.events) > 0 {
			first := b.events[0]
			b.events = b.events[1:]
			b.mutex.Unlock()
			return first, true
		}
		b.mutex.Unlock()
		select {
		case <-b.arrival:
		case <-stop:
			return event{}, false
		}
	}
}

// last waits for the event that ends a cancelled call, and leaves its questions unanswered.
func (b *inbox) last() event {
	for {
		e, _ := b.take(nil)
		if !e.isQuestion() {
			return e
		}
		release(e.held)
	}
}
