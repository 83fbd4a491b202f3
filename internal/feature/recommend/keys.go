package recommend

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/feature/stack"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
)

// sdkKeys are the variables in which applications commonly keep the key of a vendor's SDK. Model-labelled.
var sdkKeys = []string{
	"AIRTABLE_API_KEY", "BROWSERBASE_API_KEY", "CLICKHOUSE_PASSWORD", "DATADOG_API_KEY", "ELEVENLABS_API_KEY", "EXA_API_KEY",
	"FIRECRAWL_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS", "MAPBOX_ACCESS_TOKEN", "NEO4J_PASSWORD", "NOTION_TOKEN",
	"PERPLEXITY_API_KEY", "PINECONE_API_KEY", "RESEND_API_KEY", "STRIPE_SECRET_KEY", "TAVILY_API_KEY",
}

// applicationKeys lists the variables of a server that the application reads too. They may hold production's values.
func applicationKeys(project *stack.Project, n *need, e catalog.Entry) []string {
	return slices.DeleteFunc(slices.Clone(e.RequiredEnv), func(name string) bool {
		return len(project.Find(stack.Variable, name)) == 0 && (n.evidence == nil || !slices.Contains(sdkKeys, name))
	})
}
