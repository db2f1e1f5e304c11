package envelope_test

import (
	"encoding/json"
	"testing"

	"github.com/envgen/envgen/gen/workflow"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/testdata/golden/features"
	"github.com/envgen/envgen/testdata/golden/replies"
)

// FuzzParse drives the extractor, and holds the generated paths to the interpreter.
func FuzzParse(f *testing.F) {
	for _, c := range readCases[replyCase](f, "replies.jsonl") {
		f.Add(c.Reply)
	}
	for _, c := range readCases[markdownCase](f, "markdown.jsonl") {
		f.Add(c.Reply)
	}
	f.Add("```json\n" + validTurn() + "\n```")
	for _, kind := range features.Kinds() {
		f.Add(kind.Example())
	}
	f.Fuzz(func(t *testing.T, reply string) {
		if block, err := envelope.LastJSONBlock(reply); err == nil && !json.Valid([]byte(block)) {
			t.Fatalf("the last block %q is not JSON", block)
		}
		holdProperties(t, replies.BuildKind, reply)
		holdProperties(t, workflow.TurnKind, reply)
		holdProperties(t, features.ScalarsKind, reply)
		holdProperties(t, features.CollectionsKind, reply)
		holdProperties(t, features.OutcomeKind, reply)
	})
}

func holdProperties[T any](t *testing.T, kind *envelope.Kind[T], text string) {
	_, fastErr := kind.Decode([]byte(text))
	strict, err := kind.Untyped().Decode([]byte(text))
	if (err == nil) != (fastErr == nil) {
		t.Fatalf("the generated decoder says %v, and the interpreter %v", fastErr, err)
	}
	reading, err := readBothWays(t, kind, text)
	if err != nil {
		if kind.Correction(err) == "" {
			t.Fatal("there is no correction")
		}
		return
	}
	if strict != nil && len(reading.Repairs) == 0 && kind.Shape().Contract.Within == "" && !jsontree.Equal(strict, reading.Document()) {
		t.Fatalf("Decode reads %s, and Parse %s", strict, reading.Document())
	}
	encoded, err := json.Marshal(reading.Value)
	if err == nil {
		_, err = kind.Decode(encoded)
	}
	if err != nil {
		t.Fatalf("what Parse accepted does not encode and decode: %v", err)
	}
}
