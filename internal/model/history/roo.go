package history

import "strconv"

type taskMessage struct {
	At      moment `json:"ts"`
	Ask     string `json:"ask"`
	Say     string `json:"say"`
	Text    string `json:"text"`
	Partial bool   `json:"partial"`
}

// Source: ClineAskUseMcpServer in RooCodeInc/Roo-Code, and reports. A task does not mark a call that failed.
func readRoo(c *collector) {
	c.readTasks("<app>/*/User/globalStorage/rooveterinaryinc.roo-cline/tasks")
}

func (c *collector) readTasks(folder string) {
	c.walk(folder, func(steps []string) bool { return len(steps) == 2 && steps[1] == "ui_messages.json" }, readTask)
}

func readTask(t *transcript) {
	var messages []taskMessage
	if !t.whole(&messages) {
		return
	}
	var item struct {
		Workspace string `json:"workspace"`
	}
	t.decodeBeside(1, "history_item.json", &item)
	t.isKnown, t.project = len(messages) == 0, item.Workspace
	last := ""
	for _, message := range messages {
		if message.Ask+message.Say != "" {
			t.isKnown, t.session = true, t.steps[0]
		}
		t.saw(message.At.Time)
		switch {
		case message.Say == "mcp_server_response":
			t.end(last, message.At.Time, fullLength([]byte(message.Text)), false)
		case message.Ask+message.Say == "use_mcp_server" && !message.Partial:
			last = strconv.FormatInt(message.At.UnixMilli(), 10)
			t.beginTaskCall(last, message)
		}
	}
}

func (t *transcript) beginTaskCall(id string, message taskMessage) {
	var use struct {
		Server string `json:"serverName"`
		Tool   string `json:"toolName"`
	}
	// Long arguments have been cut off, and the names come before them.
	_ = unmarshal([]byte(message.Text), &use)
	switch {
	case use.Server == "":
		t.all.note(brokenLine, t.path)
	case use.Tool != "":
		t.begin(record{Target: Target{Server: use.Server, Tool: use.Tool}, id: id, from: message.At.Time})
	}
}
