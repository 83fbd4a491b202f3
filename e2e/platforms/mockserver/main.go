// Command mockserver is the mock as a small static program, for an image.
package main

import (
	"os"
	"strings"

	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func main() {
	// As an interpreter it takes a file that holds its arguments.
	if len(os.Args) == 2 {
		script, err := os.ReadFile(os.Args[1])
		if err != nil {
			panic(err)
		}
		os.Args = append(os.Args[:1], strings.Fields(string(script))...)
	}
	mock.Intercept()
	os.Exit(2)
}
