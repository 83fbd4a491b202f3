// Command stdio serves MCP on its standard streams. Its first argument is a file that holds a server.Behaviour.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/e2e/rig/server"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: stdio BEHAVIOUR.json [ARG…]")
	}
	text, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	var b server.Behaviour
	if err := json.Unmarshal(text, &b); err != nil {
		log.Fatal(err)
	}
	if err := checkNeeds(b, os.Args[2:]); err != nil {
		log.Fatal(err)
	}
	fmt.Fprint(os.Stderr, b.Stderr)
	fmt.Print(b.Banner)
	time.Sleep(server.Seconds(b.StartDelay))
	serve(b)
}

func checkNeeds(b server.Behaviour, args []string) error {
	if b.Crashes {
		return errors.New("cannot start")
	}
	for _, want := range b.NeedsArgs {
		if !slices.Contains(args, want) {
			return fmt.Errorf("the arguments are %q, without %q", args, want)
		}
	}
	for name, want := range b.NeedsEnv {
		if got, set := os.LookupEnv(name); !set || got != want {
			return fmt.Errorf("%s is %q (set: %t), not %q", name, got, set, want)
		}
	}
	if b.NeedsFolder == "" {
		return nil
	}
	if got, _ := os.Getwd(); got != b.NeedsFolder {
		return fmt.Errorf("the working folder is %s, not %s", got, b.NeedsFolder)
	}
	return nil
}

func serve(b server.Behaviour) {
	giveUp := time.AfterFunc(time.Hour, func() { log.Fatal("the client has gone quiet") })
	listed := false
	for input := json.NewDecoder(os.Stdin); ; {
		var request server.Request
		if err := input.Decode(&request); err != nil {
			return
		}
		giveUp.Stop()
		if request.ID != nil && request.Method != "" {
			fmt.Print(b.Noise, frame(b.Framing, b.Reply(request)))
		}
		listed = listed || request.Method == "tools/list"
		if b.Patience > 0 && !listed {
			giveUp.Reset(server.Seconds(b.Patience))
		}
	}
}

func frame(framing, message string) string {
	switch framing {
	case "crlf":
		return message + "\r\n"
	case "content-length":
		return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(message), message)
	case "pretty":
		var pretty bytes.Buffer
		if err := json.Indent(&pretty, []byte(message), "", "  "); err != nil {
			log.Fatal(err)
		}
		return pretty.String() + "\n"
	}
	return message + "\n"
}
