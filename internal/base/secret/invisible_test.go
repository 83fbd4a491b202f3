package secret

import "testing"

func TestPrintableJSONSpellsOutWhatCannotBeRead(t *testing.T) {
	for text, want := range map[string]string{
		"<é 日本 😀>":           `"<é 日本 😀>"`,
		"\x1b\x7f\u0085":     `"\u001b\u007f\u0085"`,
		"a\u202e\u2028b":     `"a\u202e\u2028b"`,
		"\ufe0f\u3164\ue000": `"\ufe0f\u3164\ue000"`,
		"\U000e0041":         `"\udb40\udc41"`,
	} {
		if got, err := PrintableJSON(text, ""); err != nil || string(got) != want+"\n" {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
}
