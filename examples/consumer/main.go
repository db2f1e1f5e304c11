// Consumer reads an envelope of a contract that another repository owns. The folder audit was filled by
//
//	envgen get ../owner/releases --out audit
//	go generate ./...
//
// Try it with:
//
//	go run . < stored.json
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/envgen/envgen/examples/consumer/audit"
)

func main() {
	stored, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	// Migrating reads an envelope of the pinned version, or of any before it.
	report, err := audit.MigrateAudit(stored)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(audit.ContractVersion, report.Blockers)
}
