package change

import (
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// lineEdits compares two texts piece by piece, between the lines that each has just once. Given a hundred changes at
// a time, the library would give up and call all the rest changed.
func lineEdits(before, after string) (edits []udiff.Edit) {
	var done landmark
	for _, mark := range append(landmarks(before, after), landmark{len(before), len(after)}) {
		if old, fresh := before[done.before:mark.before], after[done.after:mark.after]; old != fresh {
			for _, edit := range udiff.Lines(old, fresh) {
				edits = append(edits, udiff.Edit{Start: done.before + edit.Start, End: done.before + edit.End, New: edit.New})
			}
		}
		done = mark
	}
	return edits
}

// landmark is where one line starts in each of two texts.
type landmark struct{ before, after int }

// landmarks gives the longest run of unique lines that both texts have in the same order.
func landmarks(before, after string) []landmark {
	inBefore, inAfter := uniqueLines(before), uniqueLines(after)
	type chain struct {
		landmark
		previous *chain
	}
	// ends[n] is, of the chains of n lines, the one that ends earliest.
	ends := []*chain{nil}
	for line := range strings.Lines(before) {
		offset, shared := inAfter[line]
		if !shared || offset < 0 || inBefore[line] < 0 {
			continue
		}
		n := 1 + sort.Search(len(ends)-1, func(i int) bool { return ends[i+1].after > offset })
		if n == len(ends) {
			ends = append(ends, nil)
		}
		ends[n] = &chain{landmark{inBefore[line], offset}, ends[n-1]}
	}
	var marks []landmark
	for link := ends[len(ends)-1]; link != nil; link = link.previous {
		marks = append(marks, link.landmark)
	}
	slices.Reverse(marks)
	return marks
}

// uniqueLines tells where each line starts, or -1 for one that is repeated.
func uniqueLines(text string) map[string]int {
	offsets, offset := map[string]int{}, 0
	for line := range strings.Lines(text) {
		if _, repeated := offsets[line]; repeated {
			offsets[line] = -1
		} else {
			offsets[line] = offset
		}
		offset += len(line)
	}
	return offsets
}
