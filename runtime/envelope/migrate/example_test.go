package migrate_test

import (
	"fmt"
	"os"
	"strings"

	"github.com/envgen/envgen/gen/phases"
)

func ExampleHistory_Stream() {
	stored := strings.NewReader(`{"status": "success", "summary": "Built it."}
{"status": "success", "summary": "Built more.", "tests": 12}`)
	_, err := phases.ContractHistory.Stream(os.Stdout, stored, "build")
	fmt.Println(err)
	// Output:
	// {"status":"success","summary":"Built it."}
	// line 2: cannot migrate to 1.0.0: tests: 1.0.0 has no such field, and nothing moves or drops it; 12 would be lost
}
