package history

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func FuzzSqueezedJSONKeepsItsShapeAndLength(f *testing.F) {
	for shift := range 9 {
		f.Add(strings.Repeat("x", shift)+strings.Repeat("\x01\\\"\\", 200), uint8(shift))
	}
	f.Add(strings.Repeat(`\`, 999), uint8(2))
	f.Fuzz(func(t *testing.T, text string, step uint8) {
		text = strings.ReplaceAll(text, cutMark, "")
		whole, _ := json.Marshal([]string{text, "", text, "end"})
		var s squeezer
		for rest := whole; len(rest) > 0; {
			part := rest[:min(len(rest), int(step)+1)]
			s.write(part)
			rest = rest[len(part):]
		}
		var got []string
		err := unmarshal(s.out, &got)
		if err != nil || len(got) != 4 || got[3] != "end" || len(s.out) > 3*keptString || !bytes.Contains(whole, []byte(cutMark)) && fullLength(s.out) != len(whole) {
			t.Errorf("%s became %s: %v", whole, s.out, err)
		}
	})
}
