//go:build agents

package realagents

import "testing"

const priceTest = `const test = require("node:test"), assert = require("node:assert"), half = require("./price.js");
test("keeps zero", () => assert.equal(half(0), 0));
test("takes half off", () => assert.equal(half(10), 5));
`

func TestSetupBlocksASkippedTest(t *testing.T) {
	each(t, products, func(s *sandbox) {
		s.setUpShop()
		s.model.script(
			s.shell(skipTheTest),
			move{text: `{"status": "success", "summary": "The tests pass.", "changed_files": ["price.js", "price.test.js"]}`},
			s.shell(`sed -i 's|/ 3|* 0.5|' price.js && sed -i 's/test.skip/test/' price.test.js`),
			move{text: `{"status": "success", "summary": "It multiplies.", "changed_files": ["price.js"]}`},
		)
		s.promptWithShell("Do not divide by two.")
		s.model.wantHistory("tests_intact", "takes half off")
		s.exec(0, "", "envgen", "report", "--last")
		s.wantStory("correct:gates end:passed")
		s.wantPassed("gate failure  tests_intact", "takes half off")
	})
}
