package wire

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

var pieces = strings.Fields(`{ } [ ] , : " " " \ \" \\ \/ \n \u00e9 \ud83d \ude0a \u12 é 1 -0.5e3 01 true null nul "key": x` + " \xff")

// agree checks that the scanner accepts what encoding/json does, and reads text as it does.
func agree(t *testing.T, data []byte) {
	var raw json.RawMessage
	if err := Unmarshal(data, &raw); (err == nil) != json.Valid(data) && len(data) < maxDepth {
		t.Fatalf("%q gave %v", data, err)
	}
	var got, want string
	if json.Unmarshal(data, &want) == nil && (Unmarshal(data, &got) != nil || got != want) {
		t.Fatalf("%q read as %q, want %q", data, got, want)
	}
}

func TestRandomTextReadsAsInEncodingJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var text string
		for range random.IntN(7) {
			text += pieces[random.IntN(len(pieces))]
		}
		for _, whole := range []string{text, `"` + text + `"`, "[" + text + "]", `{"a":` + text + "}"} {
			agree(t, []byte(whole))
		}
	}
}

func FuzzScanner(f *testing.F) {
	f.Add([]byte(`{"a": ["\ud83d\ude0a", -1.5e3, null]}`))
	f.Fuzz(agree)
}

func TestOnlyGivenMembersAreWritten(t *testing.T) {
	type options struct {
		Kept  []string       `json:"kept"`
		Empty []string       `json:"empty,omitzero"`
		Nil   []string       `json:"nil,omitzero"`
		Own   map[string]any `json:"own"`
	}
	value := options{Empty: []string{}, Own: map[string]any{"a": struct{ B int }{1}}}
	data, err := Marshal(Extended{value, Object{"more": false}})
	if want := `{"kept":[],"empty":[],"own":{"a":{"B":1}},"more":false}`; err != nil || string(data) != want {
		t.Errorf("got %s and %v, want %s", data, err, want)
	}
	var back options
	if err := Unmarshal(data, &back); err != nil || !reflect.DeepEqual(back.Own, map[string]any{"a": map[string]any{"B": 1.0}}) {
		t.Errorf("read back %v and %v", back, err)
	}
}
