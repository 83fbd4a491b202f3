GORELEASER_VERSION := 2.11.2
GORELEASER := $(TOOLS)/goreleaser-$(GORELEASER_VERSION)/bin/goreleaser

# From the last tag, or the first release's number where there is none. `make dist VERSION=1.2.3` names another.
VERSION = $(or $(patsubst v%,%,$(shell git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null)),0.1.0)

.PHONY: dist release test-dist

dist:
	go run ./packaging -version $(VERSION)

# Publishes the tag that is checked out as a GitHub release.
release: $(GORELEASER)
	$(GORELEASER) release --clean

# Installs and packs the last commit from a fresh clone. Six cold cross-builds are too slow for `make test`.
test-dist: build $(GORELEASER) e2e/testdata/npm/registry/node_modules/.package-lock.json
	go mod download
	MCPVET_TEST_BINARY=$(BINARY) MCPVET_TEST_GORELEASER=$(GORELEASER) go test -count=1 -v -timeout 40m -run FreshClone ./e2e/dist

$(GORELEASER):
	micromamba create -q -y -p $(dir $(@D)) -c conda-forge goreleaser=$(GORELEASER_VERSION)

# The tests unpack the Windows archive as a user would.
CI_APT += unzip
