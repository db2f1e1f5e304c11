# The JavaScript and TypeScript that envgen ships and tests with. These need Node.js 20.

NODE_TOOLS := internal/testing/nodetest/testdata
NODE_BIN := $(NODE_TOOLS)/node_modules/.bin

.PHONY: node-install node-lint node-types node-check

node-install: $(NODE_TOOLS)/node_modules/.installed.json ## Install the pinned npm packages

node-lint: node-install ## Lint all JavaScript and TypeScript
	$(NODE_BIN)/eslint --config $(NODE_TOOLS)/eslint.config.js .

node-types: node-install ## Type-check the ts target's runtime and the npm client
	$(NODE_BIN)/tsc --project templates/ts
	$(NODE_BIN)/tsc --project clients/node

node-check: node-lint node-types ## Lint and type-check the JavaScript and TypeScript

# The tests look for the same stamp.
$(NODE_TOOLS)/node_modules/.installed.json: $(NODE_TOOLS)/package-lock.json
	cd $(NODE_TOOLS) && npm ci
	cp $< $@
