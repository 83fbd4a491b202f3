package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

func TestAHeldFileIsReplacedOnceItIsFree(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, WriteFile(path, []byte("one"), 0o600))
	// Go opens a file as a virus scanner may: nobody can delete it meanwhile.
	held, err := os.Open(path)
	must(t, err)
	if Swap(path, []byte("one"), []byte("two"), 0o600) == nil {
		t.Error("a file that stays held was replaced")
	}
	time.AfterFunc(600*time.Millisecond, func() { held.Close() })
	must(t, Swap(path, []byte("one"), []byte("two"), 0o600))
	text, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); string(text) != "two" || len(entries) != 1 {
		t.Errorf("got %q, in %v", text, entries)
	}
}

func TestEachUseOfAHeldFileWaits(t *testing.T) {
	for name, use := range map[string]func(path string) error{
		"Rename": func(path string) error { return Rename(path, path+".old") },
		"Remove": Remove,
		"Load": func(path string) error {
			_, err := Load(path, "note", 1, new(any))
			return err
		},
	} {
		path := filepath.Join(t.TempDir(), "file")
		must(t, WriteFile(path, []byte(`{"schema": "mcpvet.note/1"}`), 0o600))
		// While a file is being renamed, it is open for deletion, and Go cannot open it.
		held, err := windows.CreateFile(windows.StringToUTF16Ptr(path), windows.DELETE, 0, nil, windows.OPEN_EXISTING, 0, 0)
		must(t, err)
		time.AfterFunc(200*time.Millisecond, func() { _ = windows.CloseHandle(held) })
		if err := use(path); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWriteFileKeepsAnAccessList(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	listOf := func() string {
		descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
		must(t, err)
		_, entries, _ := strings.Cut(descriptor.String(), "(")
		return entries
	}
	must(t, WriteFile(path, []byte("one"), 0o600))
	inherited := listOf()
	// Wine keeps only a list that gives more than the folder's.
	forAll, err := windows.SecurityDescriptorFromString("D:P(A;;FA;;;WD)")
	must(t, err)
	list, _, err := forAll.DACL()
	must(t, err, windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION|windows.PROTECTED_DACL_SECURITY_INFORMATION, nil, nil, list, nil))
	own := listOf()
	must(t, WriteFile(path, []byte("two"), 0o600))
	if got := listOf(); got != own || own == inherited {
		t.Errorf("got %s, want %s; the folder gives %s", got, own, inherited)
	}
}
