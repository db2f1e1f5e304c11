package importer_test

import (
	"fmt"

	"github.com/envgen/envgen/spec/importer"
)

func ExampleSchema() {
	yaml, err := importer.Schema([]byte(`{
		"type": "object",
		"properties": {
			"status": {"enum": ["success", "fail"]},
			"error": {"type": "string", "description": "What went wrong."}
		},
		"required": ["status"],
		"if": {"properties": {"status": {"const": "fail"}}},
		"then": {"required": ["error"]}
	}`), importer.Options{Kind: "report"})
	if err != nil {
		fmt.Println(err)
	}
	fmt.Print(string(yaml))
	// Output:
	// envgen: 1
	// contract: report
	// version: 0.1.0
	//
	// kinds:
	//   report:
	//     fields:
	//       status: enum(success, fail)
	//       error?: string -- What went wrong.
	//     rules:
	//       error_when_status_fail:
	//         when: status == "fail"
	//         require: error is present
}
