package tty

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// Stream is standard output or standard error.
type Stream struct {
	io.Writer
	Style
	IsTerminal bool
}

// Open inspects a real stream. Colour is for terminals only, and honours NO_COLOR and TERM=dumb.
func Open(file *os.File, getenv func(string) string) Stream {
	stream := Stream{Writer: file}
	fd := int(file.Fd())
	if !term.IsTerminal(fd) {
		return stream
	}
	stream.IsTerminal = getenv("TERM") != "dumb" && enableEscapes(file)
	stream.Color = stream.IsTerminal && getenv("NO_COLOR") == ""
	if width, _, err := term.GetSize(fd); err == nil && width > 0 {
		const narrowest, widest = 40, 120
		stream.Width = min(max(width, narrowest), widest)
	}
	return stream
}

// Progress shows one line that the next call replaces, and "" clears. It shows nothing off a terminal.
func (s Stream) Progress(text string) {
	if s.IsTerminal {
		fmt.Fprint(s, "\r\x1b[K"+Truncate(text, s.Columns()-1))
	}
}
