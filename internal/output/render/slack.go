package render

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Slack cuts a text at 4,000 characters.
const slackRoom, slackLine = 3800, 600

// SlackMessage is the body of a post with the P1 and P2 alerts and the grave findings, or nil if there are none.
func SlackMessage(a *report.Audit) ([]byte, error) {
	var lines []string
	for _, alert := range a.Alerts {
		if alert.Priority != report.P3 {
			lines = append(lines, fmt.Sprintf("%s %s: %s → %s", alert.Priority, alert.ID, alert.Message, alert.Action))
		}
	}
	for _, f := range a.Findings {
		if f.Severity >= report.High {
			// Its message would quote the very text that is suspect.
			lines = append(lines, fmt.Sprintf("%s %s: %s → run mcpvet audit to read it", f.Severity, f.Server, f.Rule))
		}
	}
	if len(lines) == 0 {
		return nil, nil
	}
	// The space after @ keeps a name like @channel from ringing in chat servers that parse plain text.
	escaper := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "](", "] (",
		"@channel", "@ channel", "@here", "@ here", "@all", "@ all", "@everyone", "@ everyone")
	text := "mcpvet audit, " + auditDate(a) + ": " + AuditOverview(a)
	for i, line := range lines {
		line = escaper.Replace(tty.Truncate(secret.Printable(line), slackLine))
		if len(text)+len(line) > slackRoom {
			text += fmt.Sprintf("\nand %d more; run mcpvet audit to see them", len(lines)-i)
			break
		}
		text += "\n" + line
	}
	return json.Marshal(map[string]any{"text": text, "mrkdwn": false, "unfurl_links": false})
}
