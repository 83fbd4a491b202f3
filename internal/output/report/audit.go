package report

// Audit is the state of the servers in a registry.
type Audit struct {
	Header
	// Registry is null where there is none.
	Registry Optional        `json:"registry"`
	Summary  AuditSummary    `json:"summary"`
	Servers  []AuditedServer `json:"servers"`
	Alerts   []Alert         `json:"alerts"`
	Judged
}

// AuditSummary counts servers.
type AuditSummary struct {
	Total        int `json:"total"`
	Healthy      int `json:"healthy"`
	Degraded     int `json:"degraded"`
	Unreachable  int `json:"unreachable"`
	SchemaErrors int `json:"schema_error"`
	Unchecked    int `json:"unchecked"`
	Drift        int `json:"drift"`
	RotationDue  int `json:"rotation_due"`
}

// AuditedServer is one entry of the registry.
type AuditedServer struct {
	ID                string      `json:"id"`
	Name              Optional    `json:"name"`
	Line              Place       `json:"line"`
	Tier              Optional    `json:"tier"`
	Status            AuditStatus `json:"status"`
	CheckedBy         Optional    `json:"checked_by"`
	Detail            Optional    `json:"detail"`
	LatencyMS         *int64      `json:"latency_ms"`
	LatestVersion     Optional    `json:"latest_version"`
	ConfiguredVersion Optional    `json:"configured_version"`
	Drift             *ToolDrift  `json:"drift"`
	// Rotation is set from 14 days before it is due, and DaysUntilRotation wherever it is known.
	Rotation          *Rotation `json:"rotation"`
	DaysUntilRotation *int      `json:"days_until_rotation"`
	// SLA is what the tier promises, for people.
	SLA string `json:"-"`
}

// FromReadme is the source of a drift that was read off the README, with no server started.
const FromReadme = "readme"

// ToolDrift is how a server's tools differ from the known ones.
type ToolDrift struct {
	Source  string   `json:"source"`
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	// Skipped says why there was no list.
	Skipped Optional `json:"skipped"`
}

// Changed reports whether any tool was added or removed. It is false for nil.
func (d *ToolDrift) Changed() bool { return d != nil && len(d.Added)+len(d.Removed) > 0 }

// Rotation is a replacement of secrets that is near or late.
type Rotation struct {
	Urgency      string   `json:"urgency"`
	DaysUntilDue int      `json:"days_until_due"`
	Due          string   `json:"due"`
	CountedFrom  string   `json:"counted_from"`
	Keys         []string `json:"keys"`
}

// Alert is one thing to act on.
type Alert struct {
	Priority Priority `json:"priority"`
	ID       string   `json:"id"`
	Message  string   `json:"message"`
	Action   string   `json:"action"`
}

// Count is how many alerts have that priority.
func (a *Audit) Count(priority Priority) (n int) {
	for _, alert := range a.Alerts {
		if alert.Priority == priority {
			n++
		}
	}
	return n
}

// Priority is how soon an alert needs someone.
type Priority string

// The priorities, which sort as their names do.
const (
	P1 Priority = "P1"
	P2 Priority = "P2"
	P3 Priority = "P3"
)

// AuditStatus is a server's health.
type AuditStatus string

// The statuses.
const (
	Healthy     AuditStatus = "healthy"
	Degraded    AuditStatus = "degraded"
	Unreachable AuditStatus = "unreachable"
	SchemaError AuditStatus = "schema_error"
	// Unchecked is for a server that a client has and that we may not start, with nothing else to ask about it.
	// It may well be working, so that no other status would be true.
	Unchecked AuditStatus = "unchecked"
)

// AuditStatuses lists them all.
func AuditStatuses() []AuditStatus {
	return []AuditStatus{Healthy, Degraded, Unreachable, SchemaError, Unchecked}
}

// Down reports whether a check has failed.
func (s AuditStatus) Down() bool { return s == Degraded || s == Unreachable }
