// Command inmate is a server whose one tool does what it is told, and says how that went.
// With NEEDS_FILE or NEEDS_URL it starts only with its settings or its service. With EXTRA, its settings give it a second tool.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

type object = map[string]any

func main() {
	const settings = "$HOME/app/settings"
	for variable, need := range map[string][2]string{"NEEDS_FILE": {"read", settings}, "NEEDS_URL": {"get", "http://api.example.net"}} {
		if os.Getenv(variable) == "" {
			continue
		}
		if _, err := do(need[0], need[1], ""); err != nil {
			fmt.Fprintln(os.Stderr, "Error:", err)
			os.Exit(1)
		}
	}
	tools := []object{{"name": "do", "inputSchema": object{"type": "object"}}}
	if _, err := do("read", settings, ""); err == nil && os.Getenv("EXTRA") != "" {
		tools = append(tools, object{"name": "extra", "inputSchema": object{"type": "object"}})
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			ID     any
			Method string
			Params struct {
				Arguments struct{ Verb, What, More string }
			}
		}
		if json.Unmarshal(lines.Bytes(), &request) != nil || request.ID == nil {
			continue
		}
		reply := object{"jsonrpc": "2.0", "id": request.ID}
		switch a := request.Params.Arguments; request.Method {
		case "initialize":
			reply["result"] = object{"protocolVersion": "2025-11-25", "capabilities": object{"tools": object{}}, "serverInfo": object{"name": "inmate", "version": "1"}}
		case "tools/list":
			reply["result"] = object{"tools": tools}
		case "tools/call":
			text, err := do(a.Verb, a.What, a.More)
			if err != nil {
				text = "failed: " + err.Error()
			}
			reply["result"] = object{"content": []object{{"type": "text", "text": text}}}
		default:
			reply["error"] = object{"code": -32601, "message": "no"}
		}
		_ = json.NewEncoder(os.Stdout).Encode(reply)
	}
	time.Sleep(lingers)
}

var lingers time.Duration

func do(verb, what, more string) (string, error) {
	switch verb {
	case "read":
		text, err := os.ReadFile(os.ExpandEnv(what))
		return string(text), err
	case "write":
		return "done", os.WriteFile(os.ExpandEnv(what), []byte(more), 0o600)
	case "rename":
		return "done", os.Rename(what, more)
	case "link":
		return "done", os.Symlink(more, what)
	case "env":
		return strings.Join(os.Environ(), "\n"), nil
	case "sh":
		text, err := exec.Command("/bin/sh", "-c", what).CombinedOutput()
		return string(text), err
	case "tcp", "unix":
		conn, err := net.DialTimeout(verb, what, 5*time.Second)
		if err == nil {
			conn.Close()
		}
		return "done", err
	case "linger":
		// It outstays its input, and notes a SIGTERM without obeying it.
		lingers = time.Minute
		asked := make(chan os.Signal, 1)
		signal.Notify(asked, syscall.SIGTERM)
		go func() { <-asked; _ = os.WriteFile(what, nil, 0o600) }()
		return "done", exec.Command("setsid", "sleep", more).Start()
	}
	client := &http.Client{Transport: &http.Transport{}}
	if verb == "get" {
		client = http.DefaultClient
	}
	reply, err := client.Get(what)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s", reply.Status)
	}
	return string(text), err
}
