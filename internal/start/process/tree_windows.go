package process

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A tree is a job object. Windows ends its members when the last handle closes, even if we crash.
type tree struct{ job windows.Handle }

// shell stands for cmd.exe with one line, which must reach it without further quoting.
const shell = "<shell>"

// Shell has the system's shell run a line.
func Shell(line string) Command { return Command{Path: shell, Args: []string{line}} }

func startTree(cmd *exec.Cmd, _ string) (*tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	t := &tree{job: job}
	if err := t.start(cmd); err != nil {
		t.release()
		return nil, err
	}
	return t, nil
}

func (t *tree) start(cmd *exec.Cmd) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	// Suspended, it cannot start a child before it is in the job.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW}
	if ending := strings.ToLower(filepath.Ext(cmd.Path)); ending == ".cmd" || ending == ".bat" || cmd.Path == shell {
		system, err := windows.GetSystemDirectory()
		if err != nil {
			return err
		}
		if cmd.SysProcAttr.CmdLine, err = batchLine(cmd.Args); err != nil {
			return err
		}
		cmd.Path = filepath.Join(system, "cmd.exe")
	}
	switch err := cmd.Start(); {
	case errors.Is(err, exec.ErrNotFound):
		// Go's own words blame PATH, which was not searched.
		return &fs.PathError{Op: "fork/exec", Path: cmd.Path, Err: fs.ErrNotExist}
	case err != nil:
		return err
	}
	if err := t.enrol(uint32(cmd.Process.Pid)); err != nil {
		return errors.Join(err, cmd.Process.Kill(), cmd.Process.Release())
	}
	return nil
}

// batchLine quotes every word for cmd.exe, which runs npx.cmd and the like and has rules of its own.
func batchLine(words []string) (string, error) {
	if words[0] == shell {
		return `cmd.exe /d /s /c "` + words[1] + `"`, nil
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		if strings.ContainsAny(word, "\r\n") {
			return "", errors.New("a batch file cannot take an argument with a line break")
		}
		slashes := word[len(strings.TrimRight(word, `\`)):]
		// An empty substring of %cd% after each percent sign keeps cmd.exe from expanding a variable.
		quoted[i] = `"` + strings.NewReplacer(`"`, `""`, "%", "%%cd:~,%").Replace(word) + slashes + `"`
	}
	return `cmd.exe /e:on /v:off /d /s /c "` + strings.Join(quoted, " ") + `"`, nil
}

func (t *tree) enrol(pid uint32) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, pid)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(process)
	if err := windows.AssignProcessToJobObject(t.job, process); err != nil {
		return err
	}
	threads, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(threads)
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(threads, &entry); err == nil; err = windows.Thread32Next(threads, &entry) {
		if entry.OwnerProcessID == pid {
			return resume(entry.ThreadID)
		}
	}
	return err
}

func resume(id uint32) error {
	thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, id)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(thread)
	_, err = windows.ResumeThread(thread)
	return err
}

// AsWatchdog reports false, as a job needs none.
func AsWatchdog([]string) bool { return false }

// IsOrphanOf reports false: on Windows a process keeps its parent's number.
func IsOrphanOf(int) bool { return false }

// HungUp reports false: Windows tells only a reader.
func HungUp(*os.File) bool { return false }

// The job knows its members.
func (t *tree) note() {}

// Windows has no gentle way to end a program that has no console.
func (t *tree) terminate() { t.kill() }

func (t *tree) kill() { _ = windows.TerminateJobObject(t.job, 1) }

func (t *tree) release() { _ = windows.CloseHandle(t.job) }

func (t *tree) terminateInside() { t.terminate() }
