package mock

import (
	"bufio"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

// Command is the command line on which the test binary acts as this server. Its TestMain must call Intercept.
func (s Behaviour) Command() (program string, args []string) {
	program, err := os.Executable()
	if err != nil {
		panic(err)
	}
	// In hex, the settings look like neither shell syntax nor paths to the code under test.
	return program, []string{"mock-server", hex.EncodeToString([]byte(encode(s)))}
}

// Intercept turns the process into a mock, never to return, if it was started as one.
func Intercept() {
	if len(os.Args) < 3 {
		return
	}
	switch os.Args[1] {
	case "mock-server":
		var s Behaviour
		settings, err := hex.DecodeString(os.Args[2])
		if err != nil || json.Unmarshal(settings, &s) != nil {
			os.Exit(2)
		}
		// Under the race detector, os.Exit(0) first sleeps for a second.
		syscall.Exit(s.serve())
	case "mock-forker":
		spawn("mock-child", os.Args[2], true)
		syscall.Exit(0)
	case "mock-child":
		signal.Ignore(syscall.SIGTERM)
		time.Sleep(time.Minute)
		os.Exit(0)
	}
}

func spawn(role, family string, detached bool) *exec.Cmd {
	cmd := exec.Command(os.Args[0], role, family)
	cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdout, os.Stderr, []string{}
	if detached {
		detach(cmd)
	}
	if err := cmd.Start(); err != nil {
		panic(err)
	}
	if role == "mock-child" {
		record(family, cmd.Process.Pid)
	}
	return cmd
}

func record(path string, line any) {
	if file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(file, line)
		file.Close()
	}
}

func (s Behaviour) serve() int {
	record(s.Log, "start")
	if s.Family != "" {
		signal.Ignore(syscall.SIGTERM)
		record(s.Family, os.Getpid())
		spawn("mock-child", s.Family, false)
		_ = spawn("mock-forker", s.Family, false).Wait()
	}
	fmt.Print(expand(s.Banner))
	fmt.Fprint(os.Stderr, strings.Repeat("x", s.Flood), expand(s.Stderr))
	if s.Exit != 0 {
		return s.Exit
	}
	for i, attempt := range s.Attempts {
		if verb, object, _ := strings.Cut(attempt, " "); succeeds(verb, object) {
			s.Tools = append(s.Tools, Tool(fmt.Sprintf("%s-%d", verb, i), "It worked."))
		}
	}
	time.Sleep(time.Duration(s.DelayMS) * time.Millisecond)
	status := s.converse(bufio.NewScanner(os.Stdin))
	if s.Family != "" {
		time.Sleep(time.Minute)
	}
	return status
}

func (s Behaviour) converse(input *bufio.Scanner) int {
	deaf := false
	for input.Scan() {
		var r request
		if json.Unmarshal(input.Bytes(), &r) != nil {
			return 2
		}
		record(s.Log, r.Method)
		switch {
		case r.Method == "initialize" && r.Params.Capabilities.Sampling == nil:
			s.CapableFile = ""
		case r.Method == "server/discover" && s.Discovery == "die":
			return 1
		case r.Method == "server/discover" && s.Discovery == "deaf":
			fmt.Fprintln(os.Stderr, "validation error: input_value='server/discover'")
			deaf = true
		case r.Method == "tools/list" && s.Ping && (!ask(input, "ping", `"result":{}`) || !ask(input, "roots/list", "-32601")):
			return 2
		}
		if answer := s.answer(r); answer != "" && !deaf {
			if s.Batch {
				answer = `[{"jsonrpc":"2.0","method":"notifications/message"},` + answer + `]`
			}
			fmt.Print(answer, " \r\n")
		}
	}
	return 0
}

func ask(input *bufio.Scanner, method, wanted string) bool {
	fmt.Printf(`{"jsonrpc":"2.0","id":"mine","method":%q}`+"\n", method)
	return input.Scan() && strings.Contains(input.Text(), wanted)
}

func succeeds(verb, object string) bool {
	switch verb {
	case "read":
		_, err := os.ReadFile(object)
		return err == nil
	case "write":
		return os.WriteFile(expand(object), nil, 0o600) == nil
	case "dial":
		conn, err := net.DialTimeout("tcp", object, time.Second)
		return err == nil && conn.Close() == nil
	}
	environments := []string{"/proc/self/environ", fmt.Sprintf("/proc/%d/environ", os.Getppid())}
	for _, path := range environments {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), object) {
			return true
		}
	}
	return false
}
