package client

import "time"

// Log is where a client writes down why a server did not start.
type Log struct {
	// Files are written as in a Place.
	Files []string
	// Owns tells whether a file is about the named server. Without it, each file is about all of them.
	Owns func(file, server string) bool
	// Failure gives the failure of that server which the last of the lines records, or "". The earlier ones may add to it.
	// The time is zero where the line has none.
	Failure func(lines []string, server string) (text string, at time.Time)
}
