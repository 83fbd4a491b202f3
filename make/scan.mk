# The test that a scan is inert watches its system calls.
CI_APT += strace

# The last release, which tests and a benchmark compare this checkout with.
RELEASED_COMMIT := 5642048ac9b4df36466055c4daa76ac96154884e
RELEASED := $(TOOLS)/released-$(RELEASED_COMMIT)/mcpvet
TEST_NEEDS += released

.PHONY: released compare-release

# Prints the path of its binary, or nothing where the history lacks the commit.
released: $(if $(shell git cat-file -t $(RELEASED_COMMIT) 2>/dev/null),$(RELEASED))
	@echo $^

$(RELEASED):
	source=$$(mktemp -d) && trap 'rm -rf "$$source"' EXIT && git archive $(RELEASED_COMMIT) | tar -x -C "$$source" && \
	  CGO_ENABLED=0 go build -C "$$source" -buildvcs=false -trimpath -ldflags='-s -w' -o $@ ./cmd/mcpvet

# Prints every difference between the two binaries' output, and fails if there is one.
compare-release: build released
	MCPVET_TEST_BINARY=$(BINARY) go test ./e2e/scan -run TestWholeOutputEqualsTheReleases -compare

# Our reader of SQLite files is compared with the real thing.
CI_APT += sqlite3
