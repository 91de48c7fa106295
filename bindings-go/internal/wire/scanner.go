package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// maxDepth is the nesting that the native library accepts too.
const maxDepth = 128

// scanner walks JSON text. After the first fault it acts as if the text had ended.
type scanner struct {
	data    []byte
	at      int
	depth   int
	err     error
	scratch []byte
}

func (s *scanner) fail(cause string) {
	if s.err == nil {
		// The text may hold a token, so it is not quoted.
		s.err = fmt.Errorf("%s at byte %d", cause, s.at)
	}
	s.at = len(s.data)
}

// peek returns the next byte that is not white space, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.data); s.at++ {
		if c := s.data[s.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

func (s *scanner) expect(c byte) {
	if !s.take(c) {
		s.fail("not JSON")
	}
}

// items calls each once for every item of the array or object that starts here.
func (s *scanner) items(end byte, each func()) {
	s.at++
	if s.depth++; s.depth > maxDepth {
		s.fail("JSON nested too deeply")
	}
	if !s.take(end) {
		for more := true; more; more = s.take(',') {
			each()
		}
		s.expect(end)
	}
	s.depth--
}

// key reads a member's name and its colon. The name is valid until the next text is read.
func (s *scanner) key() []byte {
	name := s.text()
	s.expect(':')
	return name
}

// skip passes over one value and returns its JSON.
func (s *scanner) skip() []byte {
	first := s.peek()
	start := s.at
	switch first {
	case '{':
		s.items('}', func() { s.key(); s.skip() })
	case '[':
		s.items(']', func() { s.skip() })
	case '"':
		s.text()
	default:
		length := bytes.IndexAny(s.data[start:], ",]} \n\t\r")
		if length < 0 {
			length = len(s.data) - start
		}
		if s.at += length; !json.Valid(s.data[start:s.at]) {
			s.fail("not JSON")
		}
	}
	return s.data[start:s.at:s.at]
}

// text reads a string. The result is valid until the next call.
func (s *scanner) text() []byte {
	s.expect('"')
	s.scratch = s.scratch[:0]
	for {
		rest := s.data[s.at:]
		length := 0
		for length < len(rest) && rest[length] != '"' && rest[length] != '\\' && rest[length] >= ' ' {
			length++
		}
		s.scratch = append(s.scratch, rest[:length]...)
		s.at += length
		switch {
		case length < len(rest) && rest[length] == '"':
			s.at++
			if !utf8.Valid(s.scratch) {
				return []byte(string(bytes.Runes(s.scratch)))
			}
			return s.scratch
		case length+1 < len(rest) && rest[length] == '\\':
			s.escape()
		default:
			s.fail("not JSON")
			return nil
		}
	}
}

var escapes = [256]byte{
	'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t',
}

func (s *scanner) escape() {
	if c := escapes[s.data[s.at+1]]; c != 0 {
		s.scratch = append(s.scratch, c)
		s.at += 2
		return
	}
	r := codeUnit(s.data[s.at:])
	if r < 0 {
		s.fail("not JSON")
		return
	}
	s.at += 6
	if pair := utf16.DecodeRune(r, codeUnit(s.data[s.at:])); pair != utf8.RuneError {
		r = pair
		s.at += 6
	}
	s.scratch = utf8.AppendRune(s.scratch, r)
}

// codeUnit returns the value of the \uXXXX that starts data, or -1.
func codeUnit(data []byte) rune {
	if len(data) < 6 || data[0] != '\\' || data[1] != 'u' {
		return -1
	}
	unit, err := strconv.ParseUint(string(data[2:6]), 16, 16)
	if err != nil {
		return -1
	}
	return rune(unit)
}
