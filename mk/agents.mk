# The pinned agents, against a scripted model API. This needs Linux, Node.js, npm, bubblewrap and script(1).

AGENTS := $(CURDIR)/internal/testing/realagents/testdata
AGENTS_BIN := $(CURDIR)/bin/agents

# The sandbox has loopback, an empty home and environment, and none of the host's files but /usr.
AGENTS_SANDBOX = bwrap --unshare-all --die-with-parent --new-session --clearenv \
	--ro-bind /usr /usr --tmpfs /usr/local --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 \
	--proc /proc --dev /dev --tmpfs /tmp --tmpfs /sandbox --chdir /sandbox \
	--ro-bind "$(AGENTS)/node_modules" /opt/node_modules --ro-bind "$(AGENTS_BIN)" /opt/bin \
	--setenv PATH /opt/bin:/usr/bin

AGENTS_RECORD = --bind "$(CURDIR)/runtime/agent/testdata" /recorded/run --bind "$(CURDIR)/cmd/envgen/internal/hook/testdata" /recorded/hook

.PHONY: test-agents

# RECORD=1 refreshes the output that the ordinary tests replay. TESTFLAGS=-test.run=Hook picks tests.
test-agents:
	@command -v bwrap >/dev/null || { echo "test-agents needs bubblewrap: the agents never run outside a sandbox" >&2; exit 1; }
	cd "$(AGENTS)" && { cmp -s package-lock.json node_modules/.installed.json || { npm ci && cp package-lock.json node_modules/.installed.json; }; }
	CGO_ENABLED=0 go build -o "$(AGENTS_BIN)/" ./cmd/envgen
	CGO_ENABLED=0 go test -tags agents -c -o "$(AGENTS_BIN)/realagents.test" ./internal/testing/realagents
	$(AGENTS_SANDBOX) $(if $(RECORD),$(AGENTS_RECORD)) realagents.test -test.v -test.timeout 30m $(TESTFLAGS)
