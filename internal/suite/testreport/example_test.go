package testreport_test

import (
	"fmt"
	"strings"

	"github.com/envgen/envgen/internal/suite/testreport"
)

func ExampleReport_Read() {
	var report testreport.Report
	if err := report.Read(strings.NewReader("building\n1..2\nok 1 - adds up\nnot ok 2 - takes half off\n# got 10\n")); err != nil {
		fmt.Println(err)
	}
	fmt.Println(report.Counts())
	for _, i := range report.Failures() {
		fmt.Printf("%s: %s\n", report.Tests[i].Name, report.Tests[i].Message)
	}
	// Output:
	// 1 passed, 1 failed, 0 skipped
	// takes half off: got 10
}
