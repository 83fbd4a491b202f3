package known

import (
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/store"
)

// What holds for more than one client's lists.
const (
	exactLines = "It admits only the command lines seen here. After update, guard, secret move or a new server, compile again."
	blindToEnv = "It sees no env, folder, .npmrc or headers helper, each of which can change what an allowed entry runs."
)

const writtenByUs = "# Written by mcpvet policy compile.\n"

func sharedFile(name string) string {
	return name + " also holds its other managed settings, so merge the two if you have one."
}

func compact(value any) string {
	text, _ := store.Encode(value, "") // strings, lists and maps always encode
	return string(text)
}

// tomlString is JSON's string, which TOML takes but for one character.
func tomlString(text string) string { return strings.ReplaceAll(compact(text), "\x7f", `\u007f`) }
