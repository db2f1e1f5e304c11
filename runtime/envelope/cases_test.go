package envelope_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/envgen/envgen/gen/dispatch"
	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/gen/workflow"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/testdata/golden/replies"
	"github.com/envgen/envgen/testdata/golden/tour"
)

func readCases[T any](t testing.TB, name string) []T {
	t.Helper()
	data, err := os.ReadFile("../../testdata/cases/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var cases []T
	for line := range bytes.Lines(data) {
		var c T
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

type replyCase struct {
	ID, Reply, Want, Why string
	Value                *envelope.Document
}

func tree(t testing.TB, text string) *envelope.Document {
	t.Helper()
	document, err := jsontree.Parse(text)
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return document
}

// readBothWays reads a reply on the generated path and on the interpreter alone, which must agree.
func readBothWays[T any](t testing.TB, kind *envelope.Kind[T], reply string, options ...envelope.Option) (*envelope.Reading[T], error) {
	t.Helper()
	typed, err := kind.Read(reply, options...)
	untyped, untypedErr := kind.Untyped().Read(reply, options...)
	if (err == nil) != (untypedErr == nil) || err != nil && err.Error() != untypedErr.Error() {
		t.Fatalf("the generated parser says %v, and the interpreter %v, on %q", err, untypedErr, reply)
	}
	if err == nil && (!jsontree.Equal(typed.Document(), untyped.Value) || len(typed.Repairs) != len(untyped.Repairs)) {
		t.Fatalf("the generated parser read %s, and the interpreter %s", typed.Document(), untyped.Value)
	}
	return typed, err
}

func TestReplyCases(t *testing.T) {
	for _, c := range readCases[replyCase](t, "replies.jsonl") {
		t.Run(c.ID, func(t *testing.T) {
			reading, err := readBothWays(t, replies.BuildKind, c.Reply)
			if (err != nil) != (c.Want == "reject") {
				t.Fatalf("want %s (%s), got %v", c.Want, c.Why, err)
			}
			if err != nil {
				return
			}
			want, _ := replies.BuildKind.Untyped().Document(c.Value)
			if got, err := replies.BuildKind.Document(reading.Value); err != nil || !jsontree.Equal(got, want) {
				t.Errorf("got %s, %v; want %s", got, err, want)
			}
			_, err = readBothWays(t, replies.BuildKind, c.Reply, envelope.WithoutRepair())
			if repaired := c.Want == "repair"; repaired != (len(reading.Repairs) > 0) || repaired != (err != nil) {
				t.Errorf("want %s; the repairs are %v, and without them the error is %v", c.Want, reading.Repairs, err)
			}
		})
	}
}

func roundTrip[T any](kind *envelope.Kind[T]) func([]byte) ([]byte, error) {
	return func(data []byte) ([]byte, error) {
		v, err := kind.Decode(data)
		if _, slow := kind.Untyped().Decode(data); (err == nil) != (slow == nil) {
			return nil, errors.New("the two paths disagree")
		}
		if err != nil {
			return nil, err
		}
		return json.Marshal(v)
	}
}

func TestContractCases(t *testing.T) {
	kinds := map[string]func([]byte) ([]byte, error){
		"Generic": roundTrip(phases.GenericKind), "Plan": roundTrip(phases.PlanKind), "Build": roundTrip(phases.BuildKind),
		"Scout": roundTrip(phases.ScoutKind), "Review": roundTrip(phases.ReviewKind), "Document": roundTrip(phases.DocumentKind),
		"Turn": roundTrip(workflow.TurnKind), "Migration": roundTrip(tour.MigrationKind),
		"Dispatch": roundTrip(dispatch.DispatchKind), "DAGDispatch": roundTrip(dispatch.DAGDispatchKind),
		"Heartbeat": roundTrip(dispatch.HeartbeatKind), "Share": roundTrip(dispatch.ShareKind),
		"SharedRead": roundTrip(dispatch.SharedReadKind), "Await": roundTrip(dispatch.AwaitKind),
	}
	type contractCase struct {
		ID, Type, Names string
		Doc, Value      json.RawMessage
		Valid           bool
	}
	for _, c := range readCases[contractCase](t, "contracts.jsonl") {
		t.Run(c.ID, func(t *testing.T) {
			got, err := kinds[c.Type](c.Doc)
			if c.Value == nil {
				c.Value = c.Doc
			}
			switch {
			case (err == nil) != c.Valid:
				t.Errorf("valid should be %v: %v", c.Valid, err)
			case err != nil && !strings.Contains(err.Error(), c.Names):
				t.Errorf("the refusal does not name %s: %v", c.Names, err)
			case err == nil && !jsontree.Equal(tree(t, string(got)), tree(t, string(c.Value))):
				t.Errorf("got %s, want %s", got, c.Value)
			}
		})
	}
}
