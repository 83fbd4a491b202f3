package history

import "strings"

type clineMessage struct {
	At      moment          `json:"ts"`
	Content ifFits[[]block] `json:"content"`
}

// Source: cline/cline. Its extension used to keep tasks as Roo Code does.
func readCline(c *collector) {
	c.walk("~/.cline/data/sessions", endsIn(".messages.json"), readClineFile)
	c.readTasks("~/.cline/data/tasks")
	c.readTasks("<app>/*/User/globalStorage/saoudrizwan.claude-dev/tasks")
}

func readClineFile(t *transcript) {
	var stored struct {
		Messages []clineMessage `json:"messages"`
	}
	if !t.whole(&stored) || stored.Messages == nil {
		return
	}
	var manifest struct {
		Cwd string `json:"cwd"`
	}
	t.decodeBeside(1, t.steps[0]+".json", &manifest)
	t.isKnown, t.session, t.project = true, t.steps[0], manifest.Cwd
	for _, message := range stored.Messages {
		t.saw(message.At.Time)
		t.readBlocks(message.Content.value, message.At, func(name string) bool { return strings.Contains(name, "__") })
	}
}
