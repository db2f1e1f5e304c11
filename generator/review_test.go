package generator_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/spec"
)

// edits are everyday changes to one field of the bundled workflow contract.
var edits = []struct{ name, old, new string }{
	{"an optional field is added first", "      skill:", "      a_rather_long_new_key?: string\n      skill:"},
	{"an optional field is added among undocumented ones", "      blockers:", "      a_rather_long_new_key?: string\n      blockers:"},
	{"a field is added last", "\n\n    rules:", "\n      attempts: int(0..9) = 1 -- How often it was tried.\n\n    rules:"},
	{"a field with a pattern is added before another", "      skill:", "      ticket?: {type: string, pattern: '^T[0-9]+$', example: T1}\n      skill:"},
	{"a nested field is removed", "          total: int | null\n", ""},
	{"a field becomes optional", "          url:", "          url?:"},
	{"a doc is reworded", "The skill that ran.", "The skill that was run."},
	{"an enum gains a member", "enum(feature, fix, docs, none)", "enum(feature, fix, a_large_refactoring, docs, none)"},
}

// TestDiffOfOneField keeps the generated code reviewable. The golden file has the size of each diff.
func TestDiffOfOneField(t *testing.T) {
	const golden, mostLines, longestLine = "testdata/diff_sizes.txt", 20, 140
	bundled, err := os.ReadFile("../gen/workflow/envgen.yaml")
	must(t, err)
	source := strings.ReplaceAll(string(bundled), "\r\n", "\n")
	source = strings.Replace(source, "head_sha: string | null", "head_sha: {type: string, pattern: '^[0-9a-f]+$', example: abc}", 1)
	before := generateAll(t, source)
	var sizes strings.Builder
	for _, edit := range edits {
		if !strings.Contains(source, edit.old) {
			t.Fatalf("the spec has no %q", edit.old)
		}
		fmt.Fprintf(&sizes, "%s\n", edit.name)
		after := generateAll(t, strings.Replace(source, edit.old, edit.new, 1))
		for _, name := range slices.Sorted(maps.Keys(after)) {
			if bytes.Equal(before[name], after[name]) {
				continue
			}
			patch := gitDiff(t, before[name], after[name])
			added, removed, longest := measure(patch)
			fmt.Fprintf(&sizes, "  %-32s +%d -%d\n", name, added, removed)
			// Markdown has a line for each paragraph or table row, however long.
			if added+removed > mostLines || longest > longestLine && !strings.HasSuffix(name, ".md") {
				t.Errorf("%s, and the diff is hard to review:\n%s", edit.name, patch)
			}
		}
	}
	if *update {
		must(t, os.WriteFile(golden, []byte(sizes.String()), 0o666))
	}
	want, err := os.ReadFile(golden)
	must(t, err)
	if changed := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), sizes.String()); changed != "" {
		t.Errorf("%s is outdated; run with -update if this is meant:\n%s", golden, changed)
	}
}

func generateAll(t *testing.T, source string) map[string][]byte {
	t.Helper()
	s, err := spec.Parse("workflow/envgen.yaml", []byte(source))
	must(t, err)
	output, err := generator.Generate(s, generator.Options{Targets: []string{"go", "docs", "ts"}})
	must(t, err)
	return output.Files
}

// gitDiff returns what a reviewer would see of two texts that differ.
func gitDiff(t *testing.T, before, after []byte) string {
	t.Helper()
	cmd := exec.Command("git", "diff", "--no-index", "--no-color", "--no-ext-diff", "--minimal", "before", "after")
	cmd.Dir = t.TempDir()
	must(t, os.WriteFile(filepath.Join(cmd.Dir, "before"), before, 0o666))
	must(t, os.WriteFile(filepath.Join(cmd.Dir, "after"), after, 0o666))
	patch, err := cmd.Output()
	if len(patch) == 0 {
		t.Fatalf("git shows no difference: %v", err)
	}
	return string(patch)
}

// measure counts the changed lines of a unified diff, and gives the length of the longest.
func measure(patch string) (added, removed, longest int) {
	_, hunks, _ := strings.Cut(patch, "\n@@")
	for line := range strings.Lines(hunks) {
		switch line[0] {
		case '+':
			added++
		case '-':
			removed++
		default:
			continue
		}
		longest = max(longest, len(line))
	}
	return added, removed, longest
}
