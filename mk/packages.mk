# The wheel and the npm package, as their users get them. This needs Python 3.11 and Node.js 20.

.PHONY: test-packages

test-packages: python-install node-install ## Install the packages offline, and run the clients' examples and tests
	rm -rf bin/packages
	$(MAKE) dist DIST=bin/packages PLATFORMS="$$(go env GOHOSTOS)/$$(go env GOHOSTARCH)"
	clients/tests/run.sh bin/packages
