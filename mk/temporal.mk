# examples/temporal against a real Temporal server, whose worker is killed in the middle of a phase.

.PHONY: test-temporal

test-temporal:
	@command -v temporal >/dev/null || { echo "test-temporal needs the Temporal CLI on PATH; conda-forge has it as temporalio-cli" >&2; exit 1; }
	cd examples/temporal && go vet . && go test -count 1 -timeout 10m $(TESTFLAGS) .
