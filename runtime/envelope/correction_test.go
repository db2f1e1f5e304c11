package envelope_test

import (
	"errors"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/gen/dispatch"
	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/gen/workflow"
	"github.com/envgen/envgen/runtime/envelope"
)

var update = flag.Bool("update", false, "refresh the golden files")

func TestCorrections(t *testing.T) {
	review, turn := phases.ReviewKind.Untyped(), workflow.TurnKind.Untyped()
	question := tree(t, validTurn())
	question.Set("needs_input", tree(t, `{"question": "Which?", "options": []}`))
	question.Set("state", tree(t, `"OK"`))
	for name, c := range map[string]struct {
		kind  *envelope.AnyKind
		reply string
		class error
	}{
		"no-json": {review, "All done.", envelope.ErrNoJSON},
		"cut-off": {review, "```json\n{\"status\": \"success\", \"summary\": \"It all pas", envelope.ErrCutOff},
		"syntax":  {review, "Done.\n{\n  \"artifacts\": [\"src\\util.go\"]\n}", envelope.ErrSyntax},
		"shape":   {review, `{"status": "finished", "approved": "yes", "findings": ["R1", {"met": 1}], "blocking": "none"}`, envelope.ErrShape},
		"echo":    {review, review.Example(), envelope.ErrShape},
		"flood":   {review, `{"summary": "\u001b[2J` + strings.Repeat("x", 5000) + `", "findings": [0` + strings.Repeat(",1", 999) + `]}`, envelope.ErrShape},
		"limit":   {review, strings.Repeat(`{"a":`, 300), envelope.ErrLimit},
		"rule":    {turn, "```json\n" + question.String() + "\n```", envelope.ErrShape},
		"version": {dispatch.HeartbeatKind.Untyped(), `{"envelopeVersion": "3.0.0"}`, envelope.ErrVersion},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := c.kind.Parse(c.reply)
			if !errors.Is(err, c.class) {
				t.Fatalf("got %v, want %v", err, c.class)
			}
			got, path := c.kind.Correction(err), "testdata/corrections/"+name+".md"
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			want, _ := os.ReadFile(path)
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("run with -update if this is meant:\n%s", diff)
			}
		})
	}
}

func TestACallerWordsTheCorrection(t *testing.T) {
	kind := phases.BuildKind.WithCorrection(func(refusal *envelope.Error, _ string) string { return "Nochmal: " + refusal.Problems[0].Code })
	_, err := kind.Parse("")
	if got := kind.Correction(err); got != "Nochmal: no_json" || phases.BuildKind.Correction(err) == got {
		t.Errorf("got %q", got)
	}
}
