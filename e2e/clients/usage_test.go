//go:build linux

package clients

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/e2e/rig"
	"github.com/mcpvet/mcpvet/e2e/rig/model"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// lastSession stands for the id that the last turn has printed.
const lastSession = "<SESSION>"

// habits says how a client starts a subagent, and goes on with its last session.
type habits struct {
	spawn model.Call
	// finish ends a subagent that may not simply stop.
	finish []model.Call
	// fork is nil where a client without a terminal cannot.
	resume, fork []string
}

func habitsOf(id string) habits {
	type words = map[string]any
	return map[string]habits{
		"claude-code": {
			spawn:  model.Call{Tool: []string{"Agent"}, Arguments: words{"description": "look", "prompt": "look", "subagent_type": "general-purpose"}},
			resume: []string{"--continue"}, fork: []string{"--continue", "--fork-session"},
		},
		"codex": {
			spawn:  model.Call{Tool: []string{"spawn_agent"}, Arguments: words{"message": "look"}},
			resume: []string{"resume", "--last"}, fork: []string{"fork", lastSession},
		},
		"gemini": {
			spawn:  model.Call{Tool: []string{"invoke_agent"}, Arguments: words{"agent_name": "generalist", "prompt": "look"}},
			finish: []model.Call{{Tool: []string{"complete_task"}, Arguments: words{"result": words{"response": "done"}}}},
			resume: []string{"--resume", "latest"},
		},
		"opencode": {
			spawn:  model.Call{Tool: []string{"task"}, Arguments: words{"description": "look", "prompt": "look", "subagent_type": "general"}},
			resume: []string{"--continue"}, fork: []string{"--continue", "--fork"},
		},
		"copilot": {
			spawn:  model.Call{Tool: []string{"task"}, Arguments: words{"name": "look", "description": "look", "prompt": "look", "agent_type": "general-purpose"}},
			resume: []string{"--continue"},
		},
	}[id]
}

// stageUse has a real client make calls in a session, in its subagent, after resuming it and in a fork of it.
// The servers' costs are stored, and git_hub is guarded. It gives the number of sessions, which is also that of the calls of push.
func stageUse(t *testing.T, c rig.Client) (scene *rig.Scene, sessions int) {
	scene = c.Stage(t,
		parseSlip(t, `dotted: name "my_srv.x-y" | beside get.item-x | beside failing_one | beside idle`),
		parseSlip(t, `short: name "git" | beside hub_log | beside push`),
		parseSlip(t, `long: name "git_hub" | beside pull | beside failing_two`))
	clitest.Run(t, scene.Machine, "cost").Expect(t, 0)
	clitest.Result(harness.Finish(t, harness.Command(t, scene.Machine, harness.ReleaseBinary(), "guard", "git_hub", "-y"))).Expect(t, 0)
	calls := func(tools ...string) (step []model.Call) {
		for _, tool := range tools {
			step = append(step, model.Call{Tool: []string{tool}})
		}
		return step
	}
	h := habitsOf(c.ID)
	h.spawn.Subagent = [][]model.Call{calls("get.item-x", "pull"), h.finish}
	scene.Play(t, [][]model.Call{calls("get.item-x", "failing_one", "hub_log", "pull", "failing_two"), calls("get.item-x", "pull"), {h.spawn}})
	resumed := scene.Play(t, [][]model.Call{calls("push", "pull")}, h.resume...)
	if h.fork == nil {
		return scene, 1
	}
	if at := slices.Index(h.fork, lastSession); at >= 0 {
		_, id, _ := strings.Cut(resumed.Output, "session id: ")
		h.fork[at], _, _ = strings.Cut(id, "\n")
	}
	scene.Play(t, [][]model.Call{calls("push")}, h.fork...)
	return scene, 2
}

func TestUsageCountsWhatRealClientsCalled(t *testing.T) {
	for _, c := range slices.DeleteFunc(rig.Clients(), rig.Client.IsExtra) {
		t.Run(c.ID, func(t *testing.T) {
			scene, sessions := stageUse(t, c)
			var usage report.Usage
			hosttest.Must(t, json.Unmarshal([]byte(clitest.Run(t, scene.Machine, "usage", "--json").Expect(t, 0).Stdout), &usage))
			type count struct{ Calls, Errors int }
			got := map[string]count{}
			for _, server := range usage.Servers {
				got[server.Name+" is "+string(server.Status)] = count{server.Calls, server.Errors}
				for _, tool := range slices.DeleteFunc(server.Tools, func(tool report.ToolUse) bool { return tool.Calls == 0 }) {
					got[server.Name+" "+tool.Name] = count{tool.Calls, tool.Errors}
					if !slices.Equal(tool.Projects, []string{scene.Machine.Project}) || tool.Unplaced > 0 || tool.ResultBytes == 0 || tool.LastUsed == nil || tool.Tokens == nil {
						t.Errorf("%s lacks a fact: %+v", tool.Name, tool)
					}
				}
			}
			want := map[string]count{
				"my_srv.x-y is used": {4, 1}, "my_srv.x-y get.item-x": {3, 0}, "my_srv.x-y failing_one": {1, 1},
				"git is used": {1 + sessions, 0}, "git hub_log": {1, 0}, "git push": {sessions, 0},
				"git_hub is used": {5, 1}, "git_hub pull": {4, 0}, "git_hub failing_two": {1, 1},
				"sound is unused": {},
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
			clitest.Run(t, scene.Machine, "usage").Expect(t, 0, "2/4", "1 unused", "too little history to cut by")
			seen := usage.History[0]
			if seen.Client != c.ID || seen.Sessions != sessions || seen.Unknown != "" || seen.From == nil || len(usage.Notes) > 0 {
				t.Errorf("the history is %+v, with the notes %q", seen, usage.Notes)
			}
			t.Run("trim", func(t *testing.T) { checkTrim(t, c, scene) })
		})
	}
}
