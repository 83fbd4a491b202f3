package keychain

import (
	"context"
	"fmt"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
)

// Hosted is a hosted server's address and headers with everything filled in. It is never shown.
type Hosted struct {
	URL     string
	Headers map[string]string
	// Given must be masked wherever the server repeats it.
	Given secret.Given
	// Launch has the notes for the log, and in Environ the only variables that may choose a proxy.
	Launch
}

// ResolveHosted is Resolve for "mcpvet run --url". It also fills in the variables that the URL and the headers name.
// A header that is one empty variable is left out, as the clients leave it out. Any other unset variable is an error.
func ResolveHosted(ctx context.Context, m host.Machine, flags launch.GuardFlags, environ []string, dir string) (Hosted, error) {
	filled, err := Resolve(ctx, m, flags.Target(), environ, dir)
	if err != nil {
		return Hosted{}, err
	}
	h := Hosted{Launch: filled, Headers: map[string]string{}}
	for _, value := range filled.Values {
		h.Given.Secrets = append(h.Given.Secrets, value.Reveal())
	}
	m.Environ = filled.Environ
	h.URL, err = h.fill(m, flags.URL)
	if err != nil {
		return Hosted{}, err
	}
	h.Given.AddWords(h.URL)
	for _, header := range flags.Headers {
		name, text := launch.SplitHeader(header)
		if named := secret.PassedIn(text); len(named) == 1 && text == secret.Passed(named[0]) && m.Getenv(named[0]) == "" {
			continue
		}
		text, err = h.fill(m, text)
		if err != nil {
			return Hosted{}, err
		}
		h.Headers[name] = text
		h.Given.AddVariable(name, text)
		// A server may repeat a token without its "Bearer".
		h.Given.AddVariable(name, text[strings.LastIndexByte(text, ' ')+1:])
	}
	return h, nil
}

func (h *Hosted) fill(m host.Machine, text string) (string, error) {
	for _, variable := range secret.PassedIn(text) {
		value, set := m.LookupEnv(variable)
		if !set {
			return "", fmt.Errorf("its URL or a header needs the variable %s, which the client has not passed on", variable)
		}
		h.Given.AddVariable(variable, value)
	}
	return secret.Fill(secret.FillPassed(text, m.Getenv), h.Fetched), nil
}
