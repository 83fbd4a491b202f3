.PHONY: test-jail
test-jail: npm-sets
	MCPVET_TEST_ALL_LAUNCHERS=1 go test -count=1 -v -run 'Jail' ./e2e/installed
