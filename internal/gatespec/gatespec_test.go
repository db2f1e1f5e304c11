package gatespec_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/testing/baseline"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

var updateRevisions = flag.Bool("update", false, "add to testdata/revisions.txt")

// Generated code names the revision that it needs, so a gate or an option never moves to another.
func TestRevisionsStay(t *testing.T) {
	var features []string
	for _, definition := range gatespec.All {
		for _, option := range definition.AllOptions() {
			features = append(features, fmt.Sprintf("%s %s %d", definition.Name, option.Name, max(definition.Revision, option.Revision)))
		}
	}
	baseline.Hold(t, "testdata/revisions.txt", features, *updateRevisions)
}

func TestEachGateIsDescribed(t *testing.T) {
	page, err := os.ReadFile("../../docs/gates.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, definition := range gatespec.All {
		if definition.Doc == "" || definition.Advice == "" || slices.ContainsFunc(definition.Options, func(o gatespec.Option) bool { return o.Doc == "" }) {
			t.Errorf("%s or one of its options lacks its doc or its advice", definition.Name)
		}
		if !strings.Contains(string(page), "`"+definition.Name+"`") {
			t.Errorf("docs/gates.md does not name %s", definition.Name)
		}
	}
}

func contractWith(t *testing.T, list string) *shape.Contract {
	t.Helper()
	s, err := spec.Parse("envgen.yaml", []byte("envgen: 1\ncontract: c\nversion: 1.0.0\ncustom_gates: [mine]\n"+
		"kinds: {k: {fields: {changed_files: 'string[]'}, gates: ["+list+"]}}"))
	if err != nil {
		t.Fatal(err)
	}
	return s.Contract
}

func TestRevisionOfAContract(t *testing.T) {
	for list, want := range map[string]int{
		"diff_matches_claims, mine, command_passes: {argv: [a], timeout: 1s, warn: false}": 1,
		"diff_matches_claims: {require_change: true}":                                      2,
		"mine: {when: changed_files is empty}":                                             2,
		"command_passes: {argv: [a], dir: b}":                                              2,
		"command_checks: {argv: [a]}":                                                      2,
	} {
		if got := gatespec.Revision(contractWith(t, list)); got != want {
			t.Errorf("%s needs revision %d, want %d", list, got, want)
		}
	}
}

// A generated package carries its gates as JSON.
func TestOptionsSurviveJSON(t *testing.T) {
	loaded := contractWith(t, "command_checks: {name: n, argv: [a], dir: b, env: {C: 1}, warn: true, when: changed_files is empty}, no_placeholders: {patterns: [x]}")
	text, _ := json.Marshal(loaded)
	carried, err := shape.Unmarshal(text)
	if err != nil {
		t.Fatal(err)
	}
	all := func(gatespec.Option) bool { return true }
	for i, config := range gatespec.Configs(carried.Kinds[0]) {
		if want := gatespec.Configs(loaded.Kinds[0])[i].Settings(all); config.Settings(all) != want || config.Validate() != nil {
			t.Errorf("got %s (%v), want %s", config.Settings(all), config.Validate(), want)
		}
	}
}
