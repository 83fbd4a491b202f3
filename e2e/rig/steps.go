//go:build linux

package rig

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/e2e/rig/server"
)

// draft is a slip on its way into a scene.
type draft struct {
	scene      *Scene
	name, file string
	// transport is the one that the entry asks for.
	transport string
	// neutral is laid over a sound entry before that is spelled, and spelled changes it afterwards.
	neutral object
	spelled []func(entry object) error
	// whole stands in for the entry.
	whole *any

	behaviour              server.Behaviour
	initialize, tool, list object
	besides                []any
	scripts                map[string]script
}

type script struct {
	mode   os.FileMode
	header string
}

var scripts = map[string]script{
	"":               {0o700, "#!/bin/sh\n"},
	"not-executable": {0o600, "#!/bin/sh\n"},
	"no-shebang":     {0o700, ""},
	"crlf":           {0o700, "#!/bin/sh\r\n"},
	"lost-shebang":   {0o700, "#!/usr/bin/env no-such-shell\n"},
	"env-shebang":    {0o700, "#!/usr/bin/env sh\n"},
}

var misspellings = map[string]func(string) string{
	"upper":  strings.ToUpper,
	"title":  func(key string) string { return strings.ToUpper(key[:1]) + key[1:] },
	"space":  func(key string) string { return key + " " },
	"letter": func(key string) string { return key[:len(key)-1] },
}

// steps has the words of the tables. A slip starts as a sound stdio entry whose server has one tool, alpha.
//
//   - stdio, http, sse: the transport of the entry and its server
//   - set JSON: sets neutral keys, which are spelled for each client: command, args, env, cwd, url, headers, timeout, allow, deny
//   - raw JSON, entry JSON: sets keys exactly as written; replaces the whole entry
//   - misspell KEY upper|title|space|letter: spoils the client's word for a neutral key
//   - limit SECONDS: the entry's time limit, in the client's key and unit
//   - name "TEXT": the entry's name
//   - needs arg V, needs env K=V, needs header K=V, needs cwd PATH: the server works only if it gets this
//   - init JSON, list JSON, tool JSON: changes the result of initialize, of tools/list, or the tool
//   - beside NAME: adds a faultless tool
//   - server JSON: sets fields of server.Behaviour: delays, noise, framing, statuses, raw results
//   - script PATH [KIND]: puts the server's program there: not-executable, no-shebang, crlf, env-shebang or lost-shebang
//   - file PATH "TEXT", file PATH JSON, settings JSON: writes another file; adds to the user's config
//   - in project, in PATH, top "KEY": moves the entry to another file, or under another key
//   - edit ["PATTERN", "TEXT"]: replaces the first match in the file's text
//   - untrusted, shell K=V: leaves the project untrusted; sets a variable in the client's environment
//   - only NAME…, except NAME…: picks clients, by id or as json or toml
//   - alone: gives the slip a turn of its own
//
// The value "DROP" removes a key, and a slip that sets null is left out for TOML. <ID>, <HOME>, <PROJECT>, <PROGRAM>, <URL>,
// <HOST> and <PORT> are filled in. A path is in the project unless it starts with ~/; /bin/ is a scratch folder on PATH.
var steps = map[string]func(d *draft, text string) error{
	"only":   chooseOnly,
	"except": chooseOnly,
	"alone":  chooseOnly,

	"stdio": func(d *draft, _ string) error { return d.use("stdio") },
	"http":  func(d *draft, _ string) error { return d.use("http") },
	"sse":   func(d *draft, _ string) error { return d.use("sse") },
	"name":  func(d *draft, text string) error { return decode(text, &d.name) },
	"set":   func(d *draft, text string) error { return decode(text, &d.neutral) },
	"raw": infallible(func(d *draft, text string) {
		d.spelled = append(d.spelled, func(entry object) error { return mergeText(entry, text) })
	}),
	"entry": func(d *draft, text string) error {
		d.whole = new(any)
		return decode(text, d.whole)
	},
	"misspell": (*draft).misspell,
	"limit": func(d *draft, text string) error {
		seconds, err := strconv.ParseFloat(text, 64)
		d.neutral["timeout"] = seconds * d.scene.client.Second
		return err
	},

	"server": func(d *draft, text string) error { return decode(text, &d.behaviour) },
	"needs":  (*draft).needs,
	"init":   func(d *draft, text string) error { return mergeText(d.initialize, text) },
	"tool":   func(d *draft, text string) error { return mergeText(d.tool, text) },
	"list":   func(d *draft, text string) error { return decode(text, &d.list) },
	"beside": infallible(func(d *draft, text string) {
		d.besides = append(d.besides, soundTool(text))
	}),

	"script": func(d *draft, text string) error {
		path, kind, _ := strings.Cut(text, " ")
		if scripts[kind].mode == 0 {
			return fmt.Errorf("%q is no kind of script", kind)
		}
		d.scripts[path] = scripts[kind]
		return nil
	},
	"file": (*draft).addFile,
	"in": infallible(func(d *draft, text string) {
		d.file = text
		if text == "project" {
			d.file = d.scene.client.ProjectFile
		}
	}),
	"settings": func(d *draft, text string) error { return mergeText(d.scene.document(d.scene.client.File), text) },
	"top":      func(d *draft, text string) error { return decode(text, &d.scene.top) },
	"edit":     (*draft).edit,
	"untrusted": infallible(func(d *draft, _ string) {
		d.scene.untrusted = true
	}),
	"shell": infallible(func(d *draft, text string) {
		d.scene.Machine.Environ = append(d.scene.Machine.Environ, text)
	}),
}

func infallible(step func(*draft, string)) func(*draft, string) error {
	return func(d *draft, text string) error {
		step(d, text)
		return nil
	}
}

// chooseOnly is for the words that say where a slip is tried, and change nothing in it.
func chooseOnly(*draft, string) error { return nil }

func (d *draft) use(transport string) error {
	d.transport, d.behaviour.Transport = transport, transport
	return nil
}

func (d *draft) misspell(text string) error {
	neutral, how, _ := strings.Cut(text, " ")
	key := d.scene.client.key(neutral)
	d.spelled = append(d.spelled, func(entry object) error {
		value, has := entry[key]
		if !has || misspellings[how] == nil {
			return fmt.Errorf("cannot misspell %q as %q", key, how)
		}
		delete(entry, key)
		entry[misspellings[how](key)] = value
		return nil
	})
	return nil
}

func (d *draft) needs(text string) error {
	what, wanted, _ := strings.Cut(text, " ")
	name, value, _ := strings.Cut(wanted, "=")
	switch what {
	case "arg":
		d.behaviour.NeedsArgs = append(d.behaviour.NeedsArgs, wanted)
	case "env":
		d.behaviour.NeedsEnv[name] = value
	case "header":
		d.behaviour.NeedsHeaders[name] = value
	case "cwd":
		d.behaviour.NeedsFolder = wanted
	default:
		return fmt.Errorf("a server cannot need %q", what)
	}
	return nil
}

// addFile takes a path, then a JSON string for the file's text or an object to merge into it.
func (d *draft) addFile(text string) error {
	path, content, _ := strings.Cut(text, " ")
	if strings.HasPrefix(content, "{") {
		return mergeText(d.scene.document(path), content)
	}
	var plain string
	err := json.Unmarshal([]byte(content), &plain)
	d.scene.files[path] = plain
	return err
}

// edit takes [PATTERN, REPLACEMENT], and replaces the first match in the text of the entry's file.
func (d *draft) edit(text string) error {
	var pair [2]string
	if err := decode(text, &pair); err != nil {
		return err
	}
	pattern, err := regexp.Compile(pair[0])
	d.scene.edits = append(d.scene.edits, edit{d.file, pattern, pair[1]})
	return err
}
