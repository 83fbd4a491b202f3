// Package typo tells whether one word is another, mistyped.
package typo

// At finds the one insertion, deletion, change or swap of neighbours that turns a into b.
func At(a, b string) (at int, oneSlip bool) {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(b)-len(a) > 1 || a == b {
		return 0, false
	}
	for at < len(a) && a[at] == b[at] {
		at++
	}
	if len(a) < len(b) {
		return at, a[at:] == b[at+1:]
	}
	swapped := at+1 < len(a) && a[at] == b[at+1] && a[at+1] == b[at] && a[at+2:] == b[at+2:]
	return at, swapped || a[at+1:] == b[at+1:]
}
