# The conformance suite's client scenarios, and a real client before the TypeScript SDK's OAuth server.
.PHONY: test-bridge
test-bridge: npm-sets conformance-tools
	MCPVET_TEST_BRIDGE=1 CGO_ENABLED=0 go test -trimpath -count=1 -v -p 1 -run 'RequiredClientScenarios|BridgeWithALogin' ./e2e/bridge ./e2e/clients
