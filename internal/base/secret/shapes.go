package secret

import "sync"

// shape describes one family of tokens. Lengths are well under what issuers
// use today: a cut-off or future token is still a secret.
type shape struct {
	prefix string
	kind   string
	least  int             // shortest body after the prefix
	body   func(byte) bool // its alphabet
	// common marks a prefix that ordinary words share, so that the body must
	// also look generated.
	common bool
}

func isUpperOrDigit(c byte) bool { return isUpper(c) || isDigit(c) }
func isSignature(c byte) bool    { return isBase64(c) || c == '.' }

// shapesByInitial indexes the table by first byte. A longer prefix stands
// before any that it extends.
var shapesByInitial = sync.OnceValue(func() *[256][]shape {
	var index [256][]shape
	for _, s := range shapes {
		index[s.prefix[0]] = append(index[s.prefix[0]], s)
	}
	return &index
})

var shapes = []shape{
	{"sk-ant-", "an Anthropic key", 20, isSlug, false},
	{"sk-or-v1-", "an OpenRouter key", 20, isSlug, false},
	{"sk-lf-", "a Langfuse key", 30, isSlug, false},
	{"sk-", "an OpenAI key", 20, isSlug, false},
	{"ghp_", "a GitHub token", 20, isWord, false},
	{"gho_", "a GitHub token", 20, isWord, false},
	{"ghu_", "a GitHub token", 20, isWord, false},
	{"ghs_", "a GitHub token", 20, isWord, false},
	{"ghr_", "a GitHub token", 20, isWord, false},
	{"github_pat_", "a GitHub token", 20, isWord, false},
	{"glpat-", "a GitLab token", 16, isDotted, false},
	{"gldt-", "a GitLab token", 20, isDotted, false},
	{"glrt-", "a GitLab token", 20, isDotted, false},
	{"glptt-", "a GitLab token", 20, isDotted, false},
	{"gloas-", "a GitLab token", 20, isDotted, false},
	{"AKIA", "an AWS access key", 16, isUpperOrDigit, false},
	{"ASIA", "an AWS access key", 16, isUpperOrDigit, false},
	{"ABSK", "an AWS Bedrock key", 60, isBase64, true},
	{"xoxb-", "a Slack token", 16, isSlug, false},
	{"xoxp-", "a Slack token", 16, isSlug, false},
	{"xoxa-", "a Slack token", 16, isSlug, false},
	{"xoxr-", "a Slack token", 16, isSlug, false},
	{"xoxs-", "a Slack token", 16, isSlug, false},
	{"xoxc-", "a Slack token", 16, isSlug, false},
	{"xoxe-", "a Slack token", 16, isSlug, false},
	{"xoxe.", "a Slack token", 20, isSlug, false},
	{"xoxd-", "a Slack token", 16, func(c byte) bool { return isBase64(c) || c == '%' }, false},
	{"xapp-", "a Slack token", 20, isSlug, false},
	{"AIza", "a Google API key", 30, isSlug, false},
	{"GOCSPX-", "a Google client secret", 20, isSlug, false},
	{"ya29.", "a Google access token", 20, isDotted, false},
	{"1//0", "a Google refresh token", 40, isSlug, true},
	{"sk_live_", "a Stripe key", 16, isAlnum, false},
	{"sk_test_", "a Stripe key", 16, isAlnum, false},
	{"rk_live_", "a Stripe key", 16, isAlnum, false},
	{"rk_test_", "a Stripe key", 16, isAlnum, false},
	{"whsec_", "a webhook signing secret", 24, isBase64, false},
	{"sk_", "a secret API key", 32, isWord, true},
	{"npm_", "an npm token", 30, isAlnum, false},
	{"pypi-AgE", "a PyPI token", 20, isSlug, false},
	{"pypi-", "a PyPI token", 32, isSlug, false},
	{"rubygems_", "a RubyGems key", 32, isAlnum, false},
	{"dckr_pat_", "a Docker Hub token", 20, isSlug, false},
	{"hf_", "a Hugging Face token", 28, isAlnum, false},
	{"ntn_", "a Notion token", 28, isAlnum, false},
	{"secret_", "a Notion token", 36, isAlnum, false},
	{"lin_api_", "a Linear key", 24, isAlnum, false},
	{"lin_oauth_", "a Linear token", 24, isAlnum, false},
	{"figd_", "a Figma token", 24, isSlug, false},
	{"sbp_", "a Supabase token", 28, isWord, false},
	{"sb_secret_", "a Supabase key", 20, isSlug, false},
	{"sntrys_", "a Sentry token", 28, isBase64, false},
	{"sntryu_", "a Sentry token", 28, isAlnum, false},
	{"SG.", "a SendGrid key", 36, isDotted, false},
	{"ATATT", "an Atlassian token", 28, isBase64, false},
	{"ATCTT", "an Atlassian token", 28, isBase64, false},
	{"ATBB", "a Bitbucket password", 28, isAlnum, false},
	{"pplx-", "a Perplexity key", 28, isAlnum, false},
	{"gsk_", "a Groq key", 28, isAlnum, false},
	{"xai-", "an xAI key", 32, isAlnum, false},
	{"tvly-", "a Tavily key", 20, isSlug, false},
	{"fc-", "a Firecrawl key", 28, isAlnum, false},
	{"ctx7sk-", "a Context7 key", 20, isSlug, false},
	{"dapi", "a Databricks token", 32, isHex, false},
	{"dop_v1_", "a DigitalOcean token", 32, isAlnum, false},
	{"doo_v1_", "a DigitalOcean token", 32, isAlnum, false},
	{"shpat_", "a Shopify token", 28, isAlnum, false},
	{"shpss_", "a Shopify secret", 28, isAlnum, false},
	{"shpca_", "a Shopify token", 28, isAlnum, false},
	{"sq0atp-", "a Square token", 20, isSlug, false},
	{"sq0csp-", "a Square secret", 20, isSlug, false},
	{"glsa_", "a Grafana token", 28, isWord, false},
	{"glc_", "a Grafana token", 32, isBase64, false},
	{"NRAK-", "a New Relic key", 24, isAlnum, false},
	{"PMAK-", "a Postman key", 32, isSlug, false},
	{"apify_api_", "an Apify token", 24, isAlnum, false},
	{"r8_", "a Replicate token", 32, isAlnum, false},
	{"nvapi-", "an NVIDIA key", 32, isSlug, false},
	{"pcsk_", "a Pinecone key", 32, isWord, false},
	{"lsv2_", "a LangSmith key", 32, isWord, false},
	{"jina_", "a Jina key", 36, isSlug, true},
	{"e2b_", "an E2B key", 32, isAlnum, false},
	{"phx_", "a PostHog key", 32, isAlnum, false},
	{"napi_", "a Neon key", 36, isAlnum, false},
	{"nfp_", "a Netlify token", 32, isAlnum, false},
	{"rnd_", "a Render key", 26, isAlnum, true},
	{"re_", "a Resend key", 30, isWord, true},
	{"pscale_tkn_", "a PlanetScale token", 28, isSlug, false},
	{"pscale_pw_", "a PlanetScale password", 28, isSlug, false},
	{"pul-", "a Pulumi token", 36, isAlnum, false},
	{"hvs.", "a Vault token", 24, isSlug, false},
	{"dp.st.", "a Doppler token", 32, isDotted, false},
	{"dp.pt.", "a Doppler token", 32, isAlnum, false},
	{"ops_eyJ", "a 1Password token", 32, isBase64, false},
	{"tskey-", "a Tailscale key", 24, isSlug, false},
	{"squ_", "a SonarQube token", 32, isAlnum, false},
	{"sqp_", "a SonarQube token", 32, isAlnum, false},
	{"CCIPAT_", "a CircleCI token", 32, isWord, false},
	{"bkua_", "a Buildkite token", 32, isAlnum, false},
	{"xkeysib-", "a Brevo key", 32, isSlug, false},
	{"pat-na1-", "a HubSpot token", 30, isSlug, false},
	{"pat-eu1-", "a HubSpot token", 30, isSlug, false},
	{"fm2_", "a Fly.io token", 60, isSignature, true},
	{"AGE-SECRET-KEY-1", "an age private key", 32, isAlnum, false},
}
