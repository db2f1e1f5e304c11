package diff_test

import (
	"fmt"
	"log"

	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/diff"
)

func ExampleCompare() {
	load := func(version, status string) *spec.Spec {
		s, err := spec.Parse("envgen.yaml", fmt.Appendf(nil, `
envgen: 1
contract: report
version: %s
kinds:
  build:
    fields:
      status: %s
`, version, status))
		if err != nil {
			log.Fatal(err)
		}
		return s
	}
	report := diff.Compare(load("1.0.0", "enum(ok, fail, skipped)"), load("1.1.0", "enum(ok, fail)"), diff.Options{})
	for _, change := range report.Changes {
		fmt.Println(change.Bump, change.Message, change.Shows, change.Witness)
	}
	fmt.Println(report.Covered, report.LeastVersion)
	// Output:
	// major status may no longer be "skipped". new_rejects {"status":"skipped"}
	// false 2.0.0
}
