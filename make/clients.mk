# CLIENT names one client, and SLIP is a pattern for the names of slips. docs/client-experiments.md has the rest.
CLIENT_TESTS := MCPVET_TEST_CLIENTS=1 go test -count=1 -v -timeout 2h ./e2e/clients

.PHONY: test-clients test-client-limits
test-clients: npm-sets
	MCPVET_TEST_SLIP='$(value SLIP)' $(CLIENT_TESTS) -run 'TestRewriteRecord/$(CLIENT)'

# The clients only wait here, so all can run at once.
test-client-limits: npm-sets
	$(CLIENT_TESTS) -parallel 16 -run 'TestDefaultStartLimits/$(CLIENT)'
