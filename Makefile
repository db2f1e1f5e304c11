GOLANGCI_LINT_VERSION := 2.12.2
GOLANGCI_LINT := $(CURDIR)/bin/golangci-lint-$(GOLANGCI_LINT_VERSION)/bin/golangci-lint
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
VERSION ?= $(shell git describe --tags --match 'v[0-9]*' --always --dirty)
FUZZTIME ?= 10m

.PHONY: build test lint generate demo bench fuzz dist

build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/envgen

# TESTFLAGS=-race adds the race detector.
test:
	go test $(TESTFLAGS) ./...

# The golden packages are named, since ./... leaves out testdata.
GOLDEN = $(addprefix ./,$(sort $(dir $(wildcard testdata/golden/*/*.go))))

# go vet takes the flags of make dist, so that the two share what they compile.
VETTED := linux/amd64 darwin/arm64 windows/amd64

lint: $(GOLANGCI_LINT)
	for platform in $(VETTED); do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} CGO_ENABLED=0 go vet -trimpath -tags agents,runners ./... $(GOLDEN) || exit 1; \
	done
	$(GOLANGCI_LINT) run ./... $(GOLDEN)
	go mod tidy -diff
	for module in bench examples/temporal examples/sdk; do (cd $$module && $(GOLANGCI_LINT) run ./... && go mod tidy -diff) || exit 1; done

# conda-forge has a build of the linter, which saves minutes of compiling it.
$(GOLANGCI_LINT):
ifneq ($(shell command -v micromamba),)
	micromamba create --quiet --yes --prefix "$(dir $(@D))" --channel conda-forge golangci-lint=$(GOLANGCI_LINT_VERSION)
else
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION)
endif

generate:
	go generate ./...

demo:
	go run ./examples/pipeline

# BENCH=Decode picks some of the benchmarks. More ROUNDS give a steadier median.
BENCH ?= .
ROUNDS ?= 9
bench:
	cd bench && go test -run '^$$' -bench '$(BENCH)' -benchtime $(ROUNDS)x -timeout 60m

# Left to itself, go test spends most of the time on shrinking inputs that did not fail.
fuzz:
	@for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 50x $$package || exit 1; \
		done; \
	done

DIST ?= dist
dist:
	go run ./internal/cmd/dist -version '$(VERSION)' -out '$(DIST)' $(PLATFORMS)

include $(wildcard mk/*.mk)
