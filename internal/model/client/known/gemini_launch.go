package known

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

var geminiVariables = client.Variables{
	Expands: client.Braces | client.Bare | client.Defaulted, OnWindows: client.Percent, Others: client.Confirmed,
}

func geminiInherits(name, _ string) bool {
	name = strings.ToUpper(name)
	return !slices.ContainsFunc(
		[]string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "KEY", "AUTH", "CREDENTIAL", "CREDS", "PRIVATE", "CERT"},
		func(word string) bool { return strings.Contains(name, word) })
}
