# The tests gates with the real test runners. This needs Python, Node.js 20, Rust, Maven with a JDK 17,
# PHPUnit, and micromamba or a Gradle on PATH.

RUNNERS := $(CURDIR)/internal/testing/realrunners/testdata
RUNNERS_BIN := $(CURDIR)/bin/runners
NEXTEST_VERSION := 0.9.132
NEXTEST := $(RUNNERS_BIN)/nextest-$(NEXTEST_VERSION)
GRADLE_VERSION := 9.3.1
GRADLE := $(RUNNERS_BIN)/gradle-$(GRADLE_VERSION)

.PHONY: test-runners

# RECORD=1 refreshes the reports that the ordinary tests replay. TESTFLAGS=-run=/jest picks runners.
test-runners: $(RUNNERS)/node_modules/.installed.json $(RUNNERS_BIN)/python/requirements.txt $(NEXTEST)/bin/cargo-nextest $(GRADLE)
	CGO_ENABLED=0 go build -o "$(RUNNERS_BIN)/" ./cmd/envgen
	NODE_MODULES="$(RUNNERS)/node_modules" PATH="$(RUNNERS_BIN):$(RUNNERS_BIN)/python/bin:$(NEXTEST)/bin:$(RUNNERS)/node_modules/.bin:$$PATH:$(GRADLE)/bin" \
		go test -tags runners -count 1 -timeout 60m -v $(TESTFLAGS) ./internal/testing/realrunners $(if $(RECORD),-record)

$(RUNNERS)/node_modules/.installed.json: $(RUNNERS)/package-lock.json
	cd "$(RUNNERS)" && npm ci
	cp "$<" "$@"

$(RUNNERS_BIN)/python/requirements.txt: $(RUNNERS)/requirements.txt
	python3 -m venv "$(@D)"
	"$(@D)/bin/pip" install --quiet --requirement "$<"
	cp "$<" "$@"

# conda-forge has a build of nextest, which saves compiling it.
$(NEXTEST)/bin/cargo-nextest:
ifneq ($(shell command -v micromamba),)
	micromamba create --quiet --yes --prefix "$(NEXTEST)" --channel conda-forge cargo-nextest=$(NEXTEST_VERSION)
else
	cargo install --locked --root "$(NEXTEST)" --version $(NEXTEST_VERSION) cargo-nextest
endif

$(GRADLE):
ifneq ($(shell command -v gradle),)
	mkdir -p "$@"
else
	micromamba create --quiet --yes --prefix "$@" --channel conda-forge gradle=$(GRADLE_VERSION)
endif
