# The conformance suite's auth scenarios, through mcpvet login and mcpvet run --url.
.PHONY: test-login
test-login: conformance-tools
	go test ./e2e/bridge -run TestAuthScenarios -v -auth
