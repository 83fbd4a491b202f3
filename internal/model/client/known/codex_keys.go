package known

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Codex parses every key before it looks at the transport.
func codexSchema() schema {
	return schema{shared: kinds{
		"command": aString, "args": aList, "env": aMap, "cwd": aString,
		"env_vars": aList.of("a list of names", aMapWith(kinds{"name": aString, "source": oneOf("local", "remote")}).or(isA(document.String))),
		"url":      aString, "http_headers": aMap, "env_http_headers": aMap, "bearer_token_env_var": aString,
		"http_headers_helper": aString, "http_headers_helper_env_vars": aList,
		"auth": oneOf("oauth", "chatgpt", "ema_auth"), "scopes": aList, "oauth_resource": aString,
		"oauth":               aMapWith(kinds{"client_id": aString, "client_secret": aString, "callback_port": anAmount}),
		"startup_timeout_sec": codexSeconds, "startup_timeout_ms": anAmount, "tool_timeout_sec": codexSeconds,
		"startup_readiness": oneOf("connection", "catalog"),
		"enabled":           aSwitch, "required": aSwitch, "name": aString, "environment_id": aString,
		"enabled_tools": aList, "disabled_tools": aList, "default_tools_approval_mode": codexApproval,
		"omit_tools_from":              aList.of(aList.name, oneOf("code_mode", "deferred", "direct")),
		"supports_parallel_tool_calls": aSwitch, "tool_input_schema_max_bytes": aCount,
		"tools": aMap.of("a table for each tool", aMapWith(kinds{"approval_mode": codexApproval, "output_token_limit": aCount})),
	}}
}

var (
	codexRemoteKeys = []string{
		"url", "http_headers", "env_http_headers", "bearer_token_env_var", "http_headers_helper", "http_headers_helper_env_vars",
		"auth", "oauth", "oauth_resource",
	}
	codexSeconds  = aNumber("a number of seconds", func(n float64) bool { return n >= 0 })
	codexApproval = oneOf("auto", "prompt", "writes", "approve")
)

func checkCodex(e *client.Entry) {
	codexSchema().check(e)
	misfits, kind := codexRemoteKeys, "a command"
	if e.Node.Get("command") == nil {
		misfits, kind = []string{"args", "env", "env_vars", "cwd"}, "a URL"
	}
	for _, key := range misfits {
		if (e.Node.Get("command") != nil || e.Node.Get("url") != nil) && e.Node.Get(key) != nil {
			e.Problems = withoutSubject(e.Problems, key)
			e.Refuse(key, fmt.Sprintf("%q does not go with %s", key, kind), "remove "+key, deleteIfEmpty(e, key)...)
		}
	}
	if e.Node.Get("bearer_token") != nil {
		e.Refuse("bearer_token", `"bearer_token" is not allowed`, "export the token, and write "+e.Pair("bearer_token_env_var", "NAME"))
	}
	checkCodexBearer(e)
	checkCodexHelper(e)
	checkCodexName(e)
	refuseWebSocket(e)
}

func checkCodexHelper(e *client.Entry) {
	const key = "http_headers_helper_env_vars"
	helper := e.Node.Get("http_headers_helper").Scalar()
	if len(e.Node.Get(key).Strings()) > 0 && !filepath.IsAbs(helper) && !isRefused(e, key) {
		e.Refuse(key, strconv.Quote(key)+" needs an http_headers_helper that is an absolute path", "write the helper's absolute path, or remove "+key)
	}
}

// checkCodexBearer finds a reference or other text where a variable's name belongs.
func checkCodexBearer(e *client.Entry) {
	const key = "bearer_token_env_var"
	node := e.Node.Get(key)
	if !node.Is(document.String) || node.Text != "" && !strings.ContainsAny(node.Text, "${}% ") || isRefused(e, key) {
		return
	}
	problem := client.Problem{
		Message: strconv.Quote(key) + " is not a variable's name, so Codex CLI finds no token and does not connect",
		Remedy:  "export the token, and write " + e.Pair(key, "NAME"),
	}
	if name := strings.Trim(node.Text, "${}% "); secret.VariableName(name) {
		problem.Remedy = "write " + e.Pair(key, name)
		problem.Edits = []document.Edit{document.Set(e.Route.To(key), document.NewString(name))}
	}
	e.Report(key, problem)
}

func checkCodexName(e *client.Entry) {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-:@/."
	refuseReserved(e, "codex_apps")
	switch {
	case e.Name == "":
		refuseName(e, "its name is empty", "give the entry a name")
	case strings.Trim(e.Name, allowed) != "":
		refuseName(e, "its name has a space or another forbidden character", "rename it with only a-z, A-Z, 0-9 and _ - : @ / .")
	}
}

// codexLoses gives only the entry where the parser is content, and the command or URL fails at the start.
func codexLoses(e *client.Entry, key string) client.Loss {
	command, url := e.Node.Get("command"), e.Node.Get("url")
	isParsed := command.Is(document.String) && url == nil || url.Is(document.String) && command == nil
	if isParsed && (key == "" || key == "url") {
		return client.LosesEntry
	}
	return client.LosesConfig
}
