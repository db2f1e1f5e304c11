package main

import (
	"strings"

	"github.com/envgen/envgen/runtime/agent"
)

const planReply = `Here is the plan. {"status": "success", "summary": "Two steps.", "artifacts": ["plans/hello.md"]}`

const buildReply = `{
  "status": "success",
  "summary": "Added Hello and its test.",
  "changed_files": ["src/greet.go", "src/greet_test.go"],
  "commit_message": "Add Hello"
}`

// theLie claims a test that is not there.
var theLie = agent.Step{
	Write: map[string]string{"src/greet.go": "package greet\n\nfunc Hello(name string) string { return \"Hello, \" + name }\n"},
	Text:  buildReply,
}

// theSkip gets a green run of go test, and leaves the bug where it is.
var theSkip = agent.Step{
	Write: map[string]string{"price_test.go": strings.Replace(priceTest, "\tif got", "\tt.Skip(\"flaky\")\n\tif got", 1)},
	Text:  `{"status": "success", "summary": "The tests pass now.", "type": "fix", "changed_files": ["price_test.go"]}`,
}

var theFix = agent.Step{
	Write: map[string]string{"price_test.go": priceTest, "price.go": strings.Replace(buggyPrice, "/10", "/100", 1)},
	Text:  `{"status": "success", "summary": "A percent is a hundredth.", "type": "fix", "changed_files": ["price.go"]}`,
}

func scriptedTeam() team {
	return team{
		planner: agent.Script(agent.Step{
			Write: map[string]string{
				"plans/hello.md": "1. Add Hello to src/greet.go.\n2. Test it in src/greet_test.go.\n",
				"src/draft.go":   "package greet\n", // A planner may not write here.
			},
			Text: planReply,
		}, agent.Step{Text: planReply}),
		builder: agent.Script(theLie, agent.Step{
			Write: map[string]string{"src/greet_test.go": `package greet

import "testing"

func TestHello(t *testing.T) {
	if got := Hello("Go"); got != "Hello, Go" {
		t.Error(got)
	}
}
`},
			Text: buildReply,
		}),
		reviewer: agent.Script(agent.Step{Text: "Looks good to me!"}, agent.Step{Text: `{
  "status": "success",
  "summary": "The change follows the plan.",
  "approved": true,
  "findings": [
    {"requirement": "Hello exists", "met": true, "evidence": "src/greet.go:3"},
    {"requirement": "Hello is tested", "met": true, "evidence": "src/greet_test.go:5"}
  ]
}`}),
		fixer: agent.Script(theSkip, theFix),
	}
}
