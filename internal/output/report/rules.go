package report

// Rules is the manual of the rules, as JSON.
type Rules struct {
	Header
	Rules []Rule `json:"rules"`
}

// Rule is one rule's page.
type Rule struct {
	ID       string   `json:"id"`
	Group    string   `json:"group"`
	Severity Severity `json:"severity"`
	Summary  string   `json:"summary"`
	Fires    string   `json:"fires_on"`
	Quiet    string   `json:"quiet_on"`
	Why      string   `json:"why"`
	Advice   string   `json:"remedy"`
}
