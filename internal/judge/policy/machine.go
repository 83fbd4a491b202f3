package policy

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// variable names a file that counts as the machine's policy too.
const variable = "MCPVET_POLICY"

// systemFiles are where an administrator puts the machine's policy. Unlike clients' system-wide files they count under
// a stand-in home, or --home would switch them off. For the same reason a variable adds a place and moves none.
func systemFiles(m host.Machine) []string {
	folders := []string{"/etc"}
	switch m.OS {
	case host.MacOS:
		folders = []string{"/Library/Application Support", "/etc"}
	case host.Windows:
		folders = []string{"C:/ProgramData", cmp.Or(m.Getenv("ProgramData"), "C:/ProgramData")}
	}
	for i, folder := range folders {
		folders[i] = filepath.Join(m.SystemRoot, folder, "mcpvet", "policy.toml")
	}
	return slices.Compact(folders)
}

func namedByVariable(m host.Machine) string {
	if file := m.Getenv(variable); file != "" {
		return m.Abs(file)
	}
	return ""
}

// machineLayers reads the machine's policies. remembered is a file that the variable named earlier, or "".
func machineLayers(m host.Machine, choice Choice, remembered string) (Layers, error) {
	if choice.WithoutMachine {
		return nil, nil
	}
	files := systemFiles(m)
	if filepath.IsAbs(remembered) {
		files = append(files, remembered)
	}
	files = slices.DeleteFunc(files, isAbsent)
	if named := m.Getenv(variable); named != "" {
		if choice.Pointed && !filepath.IsAbs(named) {
			return nil, &Error{File: named, Cause: variable + " must be an absolute path, or a project could supply the policy", OfMachine: true}
		}
		files = append(files, m.Abs(named))
	}
	var layers Layers
	for _, file := range files {
		p, broken := readMachines(m, file)
		if broken != nil {
			broken.OfMachine = true
			return nil, broken
		}
		if !layers.has(p) {
			p.Origin, layers = Machine, append(layers, p)
		}
	}
	return layers, nil
}

// readMachines refuses a blank file too, which is what a failed deployment leaves.
func readMachines(m host.Machine, file string) (*Policy, *Error) {
	p, err := read(m, file)
	switch broken, isOurs := errors.AsType[*Error](err); {
	case isOurs:
		return nil, broken
	case err != nil:
		return nil, &Error{File: file, Cause: err.Error()}
	case p == nil:
		return nil, &Error{File: file, Cause: "there is no such file"}
	case p.blank:
		return nil, &Error{File: file, Cause: "it is blank, as after a failed copy; to permit everything, write version = 1"}
	}
	return p, nil
}

// isAbsent is false for a link that leads nowhere and for a folder that is closed to us: a policy was meant to be there.
func isAbsent(file string) bool {
	folder, err := os.Lstat(filepath.Dir(file))
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	if _, err := os.Stat(filepath.Dir(file)); err != nil {
		return false
	}
	_, err = os.Lstat(file)
	return folder.Mode().IsRegular() || errors.Is(err, fs.ErrNotExist)
}
