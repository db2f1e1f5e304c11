package lines

import (
	"slices"
	"strings"
	"testing"
)

// FuzzDiff holds that the edits lead from one text to the other, and that merging with no change gives the changed side.
func FuzzDiff(f *testing.F) {
	f.Add("a\nb\nc\n", "a\nx\nc\nd")
	f.Add("}\n}\n@@ -1,1 +1,1 @@\n", "\n}\n--- old\n\\\n")
	f.Add(strings.Repeat("1\n2\n3\n4\n5\n6\n7\n8\n", 2)+"9\n", "0\n"+strings.Repeat("1\n2\n3\n4\n5\n6\n7\n8\n", 2))
	f.Fuzz(func(t *testing.T, one, other string) {
		before, after := Split(one), Split(other)
		edited := slices.Clone(before)
		for _, edit := range slices.Backward(Diff(before, after)) {
			edited = slices.Replace(edited, edit.Old.From, edit.Old.To, edit.New.Of(after)...)
		}
		if !slices.Equal(edited, after) {
			t.Errorf("the edits give %q, want %q", edited, after)
		}
		if merged, ok := Merge(one, one, other); !ok || merged != other {
			t.Errorf("the merge gives %q, %v", merged, ok)
		}
	})
}

func TestKeepsBoth(t *testing.T) {
	text := strings.NewReplacer(" ", "\n").Replace
	for merged, wanted := range map[string]bool{
		"a ours theirs both": true, "a ours both b theirs both": true,
		"a theirs both": false, "a ours theirs": false, "a ours ours theirs both": false, "ours theirs both": false, "a ours theirs both more": false,
	} {
		if got := KeepsBoth(text("a b"), text("a ours both"), text("a b theirs both"), text(merged)); got != wanted {
			t.Errorf("%s: %v", merged, got)
		}
	}
}

func TestMerge(t *testing.T) {
	for _, c := range []struct{ ours, theirs, merged string }{
		{"A b c d e", "a b c d E", "A b c d E"},
		{"a b d e", "a b c d e f", "a b d e f"},
		{"a B c d e", "a B c d E", "a B c d E"},
		{"a B c d e", "a X c d e", ""},
		{"a B c d e", "a b C d e", ""},
		{"a b c d e f", "a b c d e g", ""},
	} {
		text := func(words string) string { return strings.ReplaceAll(words, " ", "\n") + "\n" }
		merged, ok := Merge(text("a b c d e"), text(c.ours), text(c.theirs))
		if ok != (c.merged != "") || ok && merged != text(c.merged) {
			t.Errorf("%s and %s give %q, %v", c.ours, c.theirs, merged, ok)
		}
	}
}
