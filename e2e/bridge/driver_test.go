package bridge_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpvet/mcpvet/e2e/harness"
)

// driverWord makes the test binary the client that the conformance suite starts.
const driverWord = "conformance-driver"

// driverCommand is for the suite's --command. The suite adds the server's address.
func driverCommand() string {
	self, _ := os.Executable() // the suite says if it cannot be started
	return strings.Join([]string{self, driverWord, harness.ReleaseBinary()}, " ")
}

// A scenario is what the suite tells its client.
type scenario struct {
	Name         string
	ToolCalls    []*mcp.CallToolParams
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
}

// drive speaks only stdio, so all that the suite sees of HTTP is the bridge's doing. Scenarios run side by side, each
// in a home of its own.
func drive(binary, address string) error {
	var s scenario
	_ = json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &s) // most have none
	s.Name = os.Getenv("MCP_CONFORMANCE_SCENARIO")
	home, err := os.MkdirTemp(os.Getenv("MCPVET_HOME"), "scenario")
	if err != nil {
		return err
	}
	mcpvet := func(args ...string) *exec.Cmd {
		cmd := exec.Command(binary, args...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "HOME="+home, "MCPVET_HOME="+home), os.Stderr
		return cmd
	}
	use := func() error { return s.use(mcpvet("run", "--url", address)) }
	if strings.HasPrefix(s.Name, "auth/") {
		return s.withLogins(mcpvet, address, use)
	}
	return use()
}

func (s scenario) use(bridge *exec.Cmd) error {
	client := mcp.NewClient(&mcp.Implementation{Name: "wren", Version: "1"}, &mcp.ClientOptions{ElicitationHandler: accept})
	ctx := context.Background()
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: bridge}, nil)
	if err != nil {
		return err
	}
	return errors.Join(s.useAll(ctx, session), session.Close())
}

// accept ticks each box that it must, and leaves the rest of a form to its defaults.
func accept(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	content := map[string]any{}
	for name, field := range fieldsOf(request.Params.RequestedSchema) {
		if field.Type == "boolean" && field.Default == nil {
			content[name] = true
		}
	}
	return &mcp.ElicitResult{Action: "accept", Content: content}, nil
}

type field struct{ Type, Default any }

func fieldsOf(schema any) map[string]field {
	var object struct{ Properties map[string]field }
	text, _ := json.Marshal(schema)   // it was JSON
	_ = json.Unmarshal(text, &object) // anything else has no fields
	return object.Properties
}

// useAll makes the calls that the scenario names, or else calls each tool. It also reads each resource and prompt.
func (s scenario) useAll(ctx context.Context, session *mcp.ClientSession) (err error) {
	calls := s.ToolCalls
	for tool, listErr := range session.Tools(ctx, nil) {
		if listErr != nil {
			return listErr
		}
		if s.ToolCalls == nil {
			calls = append(calls, &mcp.CallToolParams{Name: tool.Name, Arguments: argumentsFor(tool)})
		}
	}
	note := func(_ any, failure error) { err = errors.Join(err, failure) }
	for _, call := range calls {
		note(session.CallTool(ctx, call))
	}
	offered := session.InitializeResult().Capabilities
	if offered.Resources != nil {
		for resource, listErr := range session.Resources(ctx, nil) {
			if listErr != nil {
				return listErr
			}
			note(session.ReadResource(ctx, &mcp.ReadResourceParams{URI: resource.URI}))
		}
	}
	if offered.Prompts != nil {
		for prompt, listErr := range session.Prompts(ctx, nil) {
			if listErr != nil {
				return listErr
			}
			note(session.GetPrompt(ctx, &mcp.GetPromptParams{Name: prompt.Name}))
		}
	}
	return err
}

func argumentsFor(tool *mcp.Tool) map[string]any {
	arguments := map[string]any{}
	for name, field := range fieldsOf(tool.InputSchema) {
		switch field.Type {
		case "number", "integer":
			arguments[name] = 7
		case "string":
			arguments[name] = "marsh"
		}
	}
	return arguments
}
