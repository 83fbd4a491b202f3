package secrets

import (
	"fmt"
	"io"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
)

// Read takes a value from a pipe or file, without the byte order mark and the final line ends that shells and editors add.
func Read(input io.Reader) (secret.Value, error) {
	// PowerShell writes UTF-16, which takes twice the bytes.
	const mostBytes = 2*keychain.LargestValue + 8
	data, err := io.ReadAll(io.LimitReader(input, mostBytes+1))
	if err != nil {
		return secret.Value{}, fmt.Errorf("cannot read the secret: %w", err)
	}
	if len(data) > mostBytes {
		return secret.Value{}, keychain.TooLarge()
	}
	text, err := document.DecodeText(data)
	if err != nil {
		return secret.Value{}, host.Mistakef("the secret is not text, so no variable can hold it")
	}
	value := strings.TrimRight(string(text), "\r\n")
	return secret.NewValue(value), nil
}
