package known

import (
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: zed-industries/zed (paths.rs, settings_content's project.rs and fallible_options.rs, transport/http.rs,
// context_server_store.rs). What it expands rests on reports.
var zed = client.Client{
	ID: "zed", Name: "Zed",
	Protocol: client.Protocol{Limit: client.Limit{Default: time.Minute, Keys: timeoutIn(time.Second), FileKey: "context_server_timeout"}},
	Key:      document.Route{"context_servers"},
	Places: []client.Place{
		{Path: "<app>/zed/settings.json", On: host.Linux, Settings: true},
		{Path: "~/.config/zed/settings.json", On: host.MacOS, Settings: true},
		{Path: "<app>/Zed/settings.json", On: host.Windows, Settings: true},
		{Path: "./.zed/settings.json", Settings: true},
	},
	Dialect: client.Dialect{
		Shape: client.Confirmed, Untyped: client.HTTP, NoSSE: true, NoCwd: true,
		Off: []client.Switch{client.Enabled}, OtherOff: client.Confirmed,
		Variables: client.Variables{Others: client.Reported},
		Extend:    extendZed, Check: checkZed, Loses: zedLoses,
	},
	Apply: func(_ *client.Site, _ *client.Client, entries []*client.Entry) []client.Problem {
		return refuseRemarks(entries)
	},
}

func zedRemoteKinds() kinds {
	return kinds{"enabled": aSwitch, "headers": aMap, "timeout": anAmount.orNull()}
}

// Some versions also want "args" where it is empty, and others do not.
func zedStdioKinds() kinds { return kinds{"enabled": aSwitch, "remote": aSwitch, "args": aList} }

func extendZed(e *client.Entry) {
	// An entry with neither a command nor a URL configures an extension.
	e.Partial = true
	// Zed reads no type.
	if e.Transport == client.SSE {
		e.Transport = client.HTTP
	}
}

func checkZed(e *client.Entry) {
	refuseNested(e)
	switch e.Transport {
	case "":
	case client.Stdio:
		zedStdioKinds().check(e)
		if cause, remedy, edits := aMap.orNull().fault(e, "env"); cause != "" {
			e.Problems = withoutSubject(e.Problems, "env")
			e.Report("env", client.Problem{Fault: client.Unread, Message: cause + `, so Zed ignores all of "env"`, Remedy: remedy, Edits: edits})
		}
	default:
		zedRemoteKinds().check(e)
	}
}

// zedLoses gives the whole file for an entry that fits none of Zed's forms. One without a command passes for an extension's.
func zedLoses(e *client.Entry, key string) client.Loss {
	command := e.Node.Get("command")
	fitsAnother := e.Node.Is(document.Map) && command == nil || e.Node.Get("settings") != nil || e.Node.Get("url") != nil
	if !fitsAnother && (key == "command" || zedStdioKinds().stopAt(e, key)) {
		return client.LosesFile
	}
	return client.LosesEntry
}
