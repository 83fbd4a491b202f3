package known

import (
	"strings"
	"time"
)

// timeOf reads the time with which a line of a log starts, or gives zero.
func timeOf(line string) time.Time {
	first, _, _ := strings.Cut(line, " ")
	at, _ := time.Parse(time.RFC3339, first)
	return at
}

// errorLine reads a log that has a file for each server, and lines such as "TIME [error] text".
func errorLine(lines []string, _ string) (string, time.Time) {
	line := lines[len(lines)-1]
	_, text, _ := strings.Cut(line, "[error] ")
	return text, timeOf(line)
}
