GOLANGCI_VERSION := 2.12.2

TOOLS := $(CURDIR)/.tools
GOLANGCI := $(TOOLS)/golangci-lint-$(GOLANGCI_VERSION)/bin/golangci-lint
NPM_SETS := $(filter-out e2e/testdata/npm/extra-%,$(patsubst %/package-lock.json,%,$(wildcard e2e/testdata/npm/*/package-lock.json)))
BINARY := $(CURDIR)/bin/mcpvet
RACE_BINARY := $(CURDIR)/bin/race/mcpvet

# Steps with the same settings share the compiler's cache.
AS_RELEASED = CGO_ENABLED=0 GOFLAGS='$(shell go env GOFLAGS) -trimpath'

# Each file in make/ may add to these: Debian packages and other tools for CI, and what the tests need first.
CI_APT :=
CI_TOOLS :=
TEST_NEEDS :=

.DEFAULT_GOAL := build
include $(wildcard make/*.mk)

.PHONY: build check test tests-with-race tests-of-clients lint docs bench cross npm-sets ci-apt ci-tools

build:
	$(AS_RELEASED) go build -ldflags='-s -w' -o $(BINARY) ./cmd/mcpvet

# The quick loop: everything but the end-to-end tests and the race detector.
check: lint
	$(AS_RELEASED) go test ./cmd/... ./internal/... ./packaging/...

# The clients' tests mostly wait, so they run beside the others.
test: lint build npm-sets $(TEST_NEEDS)
	go build -race -o $(RACE_BINARY) ./cmd/mcpvet
	$(MAKE) --no-print-directory --jobs 2 tests-with-race tests-of-clients

tests-with-race:
	MCPVET_TEST_BINARY=$(BINARY) MCPVET_TEST_RACE_BINARY=$(RACE_BINARY) go test -race -timeout 20m $$(go list ./... | grep -v /e2e/clients$$)

# Their thousands of slips would take minutes longer under the race detector.
tests-of-clients:
	MCPVET_TEST_BINARY=$(BINARY) $(AS_RELEASED) go test -timeout 20m ./e2e/clients

lint: $(GOLANGCI)
	@unformatted=$$(gofmt -l cmd internal $$(find e2e -name '*.go' -not -path '*/testdata/*')); \
	  test -z "$$unformatted" || { echo "run gofmt -w on: $$unformatted"; exit 1; }
	$(AS_RELEASED) go vet ./...
	$(AS_RELEASED) $(GOLANGCI) run

# Rewrites what is made from the code: parts of the docs, and the findings in the rules' fixtures.
docs:
	go test ./internal/front/cli -run "TestDocs|TestContract" -update
	go test ./internal/judge/rule -run TestScanRuleFixtures -update

bench: build npm-sets $(TEST_NEEDS) e2e/testdata/npm/extra-scanner/node_modules/.package-lock.json e2e/testdata/npm/extra-usage/node_modules/.package-lock.json
	MCPVET_TEST_BINARY=$(BINARY) go test -p 1 -run '^$$' -bench . ./e2e/... ./internal/feature/edit ./internal/feature/managed

cross:
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build ./cmd/... ./internal/...
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build ./cmd/... ./internal/...

npm-sets: $(addsuffix /node_modules/.package-lock.json,$(NPM_SETS))

# These locks name no packages of other platforms, for which `npm ci` would refuse them.
NPM_INSTALL := ci
e2e/testdata/npm/extra-clients/% e2e/testdata/npm/extra-usage/%: NPM_INSTALL := install --no-save

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm $(NPM_INSTALL) --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@

# conda-forge's build takes seconds, and compiling it takes minutes.
$(GOLANGCI):
	if command -v micromamba >/dev/null; then \
	  micromamba create -q -y -p $(dir $(@D)) -c conda-forge golangci-lint=$(GOLANGCI_VERSION); \
	else \
	  GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION); \
	fi

ci-apt:
	@echo $(sort $(CI_APT))

ci-tools: $(CI_TOOLS)
