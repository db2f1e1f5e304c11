package envelope_test

import (
	"errors"
	"fmt"

	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/runtime/envelope"
)

func ExampleKind_Read() {
	reading, err := phases.BuildKind.Read(`All done. {"status": "Success", "summary": "Fixed it.", "changedFiles": ["a.go"]}`)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(reading.Value.Status, reading.Value.ChangedFiles)
	for _, repair := range reading.Repairs {
		fmt.Println(repair.Path, repair.Code)
	}
	// Output:
	// success [a.go]
	// changed_files key_spelling
	// status letter_case
}

func ExampleKind_Parse_refusal() {
	_, err := phases.BuildKind.Parse(`{"status": "finished"}`)
	if refusal, ok := errors.AsType[*envelope.Error](err); ok {
		for _, problem := range refusal.Problems {
			fmt.Println(problem)
		}
	}
	// Output:
	// status: got "finished"; expected one of "success", "fail"
	// summary: this key is missing; expected a string
}

func ExampleKind_WithFields() {
	kind, err := phases.BuildKind.WithFields(envelope.CustomField{Name: "ticket", Type: envelope.CustomString, Required: true})
	if err != nil {
		fmt.Println(err)
		return
	}
	reading, _ := kind.Read(`{"status": "success", "summary": "Done.", "ticket": "T-7"}`)
	fmt.Println(reading.Custom.String("ticket"))
	// Output: T-7 true
}

func ExampleLastJSONBlock() {
	fmt.Println(envelope.LastJSONBlock(`First {"draft": true}, then {"draft": false} at /runs/{id}.`))
	// Output: {"draft": false} <nil>
}
