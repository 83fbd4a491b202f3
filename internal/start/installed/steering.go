package installed

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// Heeds lists the files that a start from the store may still read in its folder or above. No launcher looks at the
// others. It is not known for a program that is run by neither Node nor Python.
func (s Start) Heeds() (files []string, known bool) {
	if !s.Direct || !s.folder.Node && s.folder.Ecosystem != launch.PyPI {
		return nil, false
	}
	if !s.folder.NoDotEnv {
		files = append(files, ".env", ".env.local")
	}
	if slices.ContainsFunc(s.Words, host.IsShim) {
		files = append(files, ".tool-versions", "mise.toml", ".mise.toml")
	}
	return files, true
}

// MoveTo changes the folder alone, so that the programs in that one's node_modules stay off PATH.
func (s *Start) MoveTo(dir string) {
	if at := slices.Index(s.Env, "INIT_CWD="+s.Dir); at >= 0 {
		s.Env[at] = "INIT_CWD=" + dir
	}
	s.Dir = dir
}

// mayLoadDotEnv looks for any sign of it in the code. A file that cannot be read counts as one.
func (f *folder) mayLoadDotEnv(files sums) bool {
	signs := []string{"dotenv", "loadEnvFile", `".env`, "'.env", "/.env", "(`.env", "=`.env", ",`.env", " = `.env", ", `.env"}
	for name := range files {
		isCode := !slices.Contains([]string{".md", ".map", ".json", ".txt", ".yml"}, path.Ext(name)) && !strings.HasSuffix(name, ".d.ts")
		if !isCode || !f.isRegular(name) {
			continue
		}
		code, err := document.ReadFile(f.file(name))
		if err != nil || slices.ContainsFunc(signs, func(sign string) bool { return bytes.Contains(code, []byte(sign)) }) {
			return true
		}
	}
	return false
}

// isRegular passes over links, which lead to the interpreter or to another file of the copy.
func (f *folder) isRegular(name string) bool {
	info, err := os.Lstat(f.file(name))
	return err != nil || info.Mode().IsRegular()
}
