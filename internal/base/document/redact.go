package document

// Redacted stands where Redact has taken something out.
const Redacted = "REDACTED"

// Redact takes parts of comments out, and leaves the rest of each. find gives the start and end of the parts of a
// Remark's text, in order. Like PlainUTF8 it changes no value.
func Redact(near Route, find func(remark string) [][2]int) Edit {
	return Edit{verb: redacting, route: near, find: find}
}

func redact(text []byte, syntax Syntax, find func(string) [][2]int) ([]byte, error) {
	before, err := parseText(text, syntax, selection{}, false)
	if err != nil {
		return nil, err
	}
	var out []byte
	done, comments := 0, before.comments
	for remark := range before.Remarks() {
		for _, part := range find(remark.Text) {
			start, end, word := remark.start+part[0], remark.start+part[1], Redacted
			for len(comments) > 0 && comments[0].end <= start {
				comments = comments[1:]
			}
			// A key may run over several comments, each of which keeps its marks.
			for i := 0; i < len(comments) && comments[i].start < end; i++ {
				body := bodyOf(text, comments[i])
				if from, to := max(start, body.start, done), min(end, body.end); from < to {
					out = append(append(out, text[done:from]...), word...)
					done, word = to, ""
				}
			}
		}
	}
	out = append(out, text[done:]...)
	after, err := parseText(out, syntax, selection{}, false)
	if err != nil || !Equal(before.Root, after.Root) {
		return nil, errMismatch
	}
	return out, nil
}
