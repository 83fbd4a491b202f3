# The compiled lists before the four real command-line clients: every case, of which make test runs one.
.PHONY: test-managed
test-managed: build npm-sets
	MCPVET_TEST_MANAGED=1 MCPVET_TEST_BINARY=$(BINARY) $(AS_RELEASED) go test -count=1 -v -timeout 30m -run TestManaged ./e2e/clients
