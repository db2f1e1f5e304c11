package spec_test

import (
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/spec"
)

func reviewSpec(t *testing.T, fields, gates string) *spec.Spec {
	t.Helper()
	s, err := spec.Parse("envgen.yaml", []byte(`envgen: 1
contract: c
version: 1.0.0
self_report: status == success
test_suites: {unit: {argv: [go, test, -json, ./...]}}
types: {Finding: {fields: {met: bool}}}
kinds: {review: {fields: {status: "enum(fail, success)", findings: "Finding[]", `+fields+"}, gates: ["+gates+"]}}"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestTheExampleAgreesWithTheGates(t *testing.T) {
	for fields, warns := range map[string]bool{
		`approved: bool, blocking: "string[]"`:                                                   false,
		`approved: {type: bool, example: true}, blocking: "string[]"`:                            false,
		`approved: {type: bool, example: false}, blocking: "string[]"`:                           false,
		`approved: {type: bool, example: true}, blocking: {type: "string[]", example: [A bug.]}`: true,
	} {
		s := reviewSpec(t, fields, "verdict_consistent")
		example := s.Kinds[0].Example
		approved, objects := example.Get("approved").String() == "true", len(example.Get("blocking").Items) > 0 || strings.Contains(example.Get("findings").String(), "false")
		if example.Get("status").Text != "success" || approved == objects || (len(s.Warnings) > 0) != warns {
			t.Errorf("%s gave %s, with the warnings %v", fields, example, s.Warnings)
		}
	}
}

func TestThePromptSaysWhatWillBeChecked(t *testing.T) {
	s := reviewSpec(t, "a: int", `tests_pass, command_passes: {argv: [lint, "a\nb"], dir: web, when: a > 1, warn: true}`)
	prompt := envelope.FromShape(s.Kinds[0], "").Prompt()
	for _, want := range []string{"go test -json ./...", "- `lint \"a\\nb\"`, run in `web`, exits with 0. This is checked only if `a > 1`. A failure is only a warning.\n", "report failure"} {
		if !strings.Contains(prompt, want) {
			t.Errorf("%q is not in:\n%s", want, prompt)
		}
	}
}

func TestMistakesInSuitesAndOptions(t *testing.T) {
	for text, want := range map[string]string{
		"test_suites: {unit: {dir: a}}":                                 "needs argv",
		"test_suites: {unit: {argv: [a], dir: ../b}}":                   "not a folder inside the worktree",
		"test_suites: {unit: {argv: [a], env: {A=1: b}}}":               "cannot name a variable",
		`test_suites: {unit: {argv: [a, "{report}"], report: "*.xml"}}`: "both report and {report}",
		"gates: [tests_pass]":                                           "needs a suite under test_suites",
		"gates: [command_checks: {name: a}]":                            "command_checks needs argv",
		"gates: [command_passes: {argv: [a], when: nothing == 1}]":      "nothing",
		"gates: [command_passes: {argv: [a], warn: maybe}]":             "true or false",
		"gates: [no_placeholders: {patterns: ['(']}]":                   "bad pattern",
	} {
		top, kind := text, ""
		if strings.HasPrefix(text, "gates") {
			top, kind = "", ", "+text
		}
		_, err := spec.Parse("envgen.yaml", []byte("envgen: 1\ncontract: c\nversion: 1.0.0\n"+top+"\nkinds: {k: {fields: {a: int}"+kind+"}}"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}
