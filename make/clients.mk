# CLIENT names one client, and SLIP is a pattern for the names of slips. docs/client-experiments.md has the rest.
CLIENT_TESTS := MCPVET_TEST_CLIENTS=1 go test -count=1 -v -timeout 2h ./e2e/clients

EXTRA_CLIENTS := e2e/testdata/npm/extra-clients/node_modules/.package-lock.json

.PHONY: test-clients test-client-installs test-client-limits
test-clients: npm-sets $(EXTRA_CLIENTS)
	MCPVET_TEST_SLIP='$(value SLIP)' $(CLIENT_TESTS) -run 'TestRewriteRecord/$(CLIENT)'

test-client-installs: $(EXTRA_CLIENTS)
	$(CLIENT_TESTS) -run 'TestExtraClientsLoadWhatWeInstall/$(CLIENT)'

# The clients only wait here, so all can run at once.
test-client-limits: npm-sets
	$(CLIENT_TESTS) -parallel 16 -run 'TestDefaultStartLimits/$(CLIENT)'
