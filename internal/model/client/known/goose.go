package known

import (
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: aaif-goose/goose (agents/extension.rs, agents/mcp_client.rs, config/extensions.rs, config/paths.rs).
var goose = client.Client{
	ID: "goose", Name: "Goose", InTerminal: true,
	Protocol: client.Protocol{
		Limit: client.Limit{
			Default: 5 * time.Minute, Keys: timeoutIn(time.Second), FileKey: "GOOSE_DEFAULT_EXTENSION_TIMEOUT", AwaitsHandshake: true,
		},
		Messages: rmcpMessages,
	},
	Key: document.Route{"extensions"},
	Places: []client.Place{
		{Path: "~/.config/goose/config.yaml", NotOn: host.Windows, Settings: true},
		{Path: "<app>/Block/goose/config/config.yaml", On: host.Windows, Settings: true},
	},
	Moves: []client.Move{
		{Variable: "GOOSE_PATH_ROOT", From: "~/.config/goose", Append: "/config"},
		{Variable: "GOOSE_PATH_ROOT", From: "<app>/Block/goose"},
		{Variable: "XDG_CONFIG_HOME", From: "~/.config"},
	},
	Dialect: client.Dialect{
		Shape:      client.Confirmed,
		BuiltIn:    []string{"builtin", "platform", "frontend", "inline_python"},
		CommandKey: "cmd", EnvKey: "envs", EnvAlias: "env", URLKeys: []string{"uri"},
		Write:   client.Types{Stdio: "stdio", HTTP: "streamable_http"},
		Accepts: []string{"stdio", "streamable_http"}, NeedsType: client.AllEntries, NoSSE: true,
		Off: []client.Switch{client.Enabled}, OtherOff: client.Confirmed, AllowKey: "available_tools",
		Variables: client.Variables{
			Expands: client.Braces | client.Bare, Only: []client.Role{client.URL, client.Header, client.Folder}, OwnOnly: true,
			Others: client.Confirmed,
		},
		Forward: client.Forward{Env: "env_keys", FromKeyring: true},
		Extras: func(name string) []document.Field {
			return []document.Field{{Key: "name", Value: document.NewString(name)}, {Key: "enabled", Value: document.NewBool(true)}}
		},
		Extend: allowAllIfEmpty, Check: checkGoose,
	},
}

var (
	// gooseSkips lists the variables that Goose lets no entry set, in any letter case.
	gooseSkips = []string{
		"APPINIT_DLLS", "CLASSPATH", "COMSPEC", "DYLD_FRAMEWORK_PATH", "DYLD_INSERT_LIBRARIES", "DYLD_LIBRARY_PATH", "GEM_HOME",
		"GEM_PATH", "GO111MODULE", "GOROOT", "HOMEDRIVE", "HOMEPATH", "LD_ASSUME_KERNEL", "LD_AUDIT", "LD_BIND_NOW", "LD_DEBUG",
		"LD_LIBRARY_PATH", "LD_PRELOAD", "LOCALAPPDATA", "NODE_OPTIONS", "PATH", "PATHEXT", "PYTHONHOME", "PYTHONPATH", "RUBYOPT",
		"SESSIONNAME", "SYSTEMROOT", "TEMP", "TMP", "USERPROFILE", "WINDIR",
	}
)

func gooseKinds() kinds {
	return kinds{
		"enabled": aSwitch, "name": aString, "description": aString.orNull(), "envs": aMap, "env_keys": aList,
		"timeout": anAmount.orNull(), "bundled": aSwitch.orNull(), "available_tools": aList,
	}
}

func gooseStdioKinds() kinds { return kinds{"args": aList, "env": aMap, "cwd": aString.orNull()} }

func gooseRemoteKinds() kinds {
	return kinds{"headers": aMap, "scopes": aList, "client_id": aString.orNull()}
}

// allowAllIfEmpty is for a client to which an empty list of allowed tools means all of them.
func allowAllIfEmpty(e *client.Entry) {
	if len(e.Filter.Allow) == 0 {
		e.Filter.Allow = nil
	}
}

func checkGoose(e *client.Entry) {
	if e.Transport == "" {
		return
	}
	gooseKinds().check(e)
	if e.Node.Get("enabled") == nil {
		on := !e.Node.Get("disabled").IsTrue()
		e.Refuse("enabled", `the entry has no "enabled"`, "write "+e.Pair("enabled", on), document.Set(e.Route.To("enabled"), document.NewBool(on)))
	}
	if e.Transport != client.Stdio {
		gooseRemoteKinds().check(e)
		return
	}
	if args := e.Node.Get("args"); (args == nil || args.Is(document.Null)) && len(e.Args) == 0 {
		e.Refuse("args", `the entry has no "args"`, "write "+e.Pair("args", []string{}), document.Set(e.Route.To("args"), document.NewStrings(nil)))
	}
	gooseStdioKinds().check(e)
	if e.Node.Get("env") != nil && e.Node.Get("envs") != nil && !isRefused(e, "env") {
		e.Problems = withoutSubject(e.Problems, "env")
		e.Refuse("env", `"env" and "envs" are two names for one key`, `move all the variables into "envs"`)
	}
	for variable := range e.With(client.Env) {
		if slices.Contains(gooseSkips, strings.ToUpper(variable.Name)) {
			e.Report("variable "+variable.Name, client.Problem{
				Fault: client.Unread, Pos: variable.Node.Pos, Message: "Goose lets no entry set " + variable.Name,
				Remedy: "start the server from a script that sets it",
			})
		}
	}
}
