# The TypeScript target's hand-written part. These need Node.js 18 or later.

NODE_TOOLS := internal/testing/nodetest/testdata
NODE_BIN := $(NODE_TOOLS)/node_modules/.bin

.PHONY: node-install node-lint node-types node-check

node-install: $(NODE_TOOLS)/node_modules/.installed.json ## Install the pinned npm packages

node-lint: node-install ## Lint templates/ts
	$(NODE_BIN)/eslint --config $(NODE_TOOLS)/eslint.config.js templates/ts

node-types: node-install ## Type-check templates/ts
	$(NODE_BIN)/tsc --project templates/ts

node-check: node-lint node-types ## Lint and type-check templates/ts

# The tests look for the same stamp.
$(NODE_TOOLS)/node_modules/.installed.json: $(NODE_TOOLS)/package-lock.json
	cd $(NODE_TOOLS) && npm ci
	cp $< $@
