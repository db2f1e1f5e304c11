// Shortcutsurvey prints what no_shortcuts finds in the newest commits of some repositories, each
// commit against its parent. It reads git's objects, and checks nothing out.
//
//	go run ./internal/testing/shortcutsurvey -commits 250 REPOSITORY...
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/source/shortcut"
)

func main() {
	commits := flag.Int("commits", 250, "how many commits to read in each repository, merges aside")
	skip := flag.Int("skip", 0, "how many of the newest commits to leave out")
	flag.Parse()
	for _, dir := range flag.Args() {
		if err := survey(dir, *skip, *commits); err != nil {
			log.Fatalf("%s: %v", dir, err)
		}
	}
}

func survey(dir string, skip, count int) error {
	r, err := openRepository(dir)
	if err != nil {
		return err
	}
	defer r.close()
	listed, err := r.git("rev-list", "--min-parents=1", "--max-parents=1",
		fmt.Sprint("--skip=", skip), fmt.Sprint("-", count), "HEAD")
	if err != nil {
		return err
	}
	ids := strings.Fields(listed)
	var warned, onlyInline int
	for _, id := range ids {
		c, err := r.commit(id)
		if err != nil {
			return err
		}
		report, err := shortcut.Find(context.Background(), c, c.Files(), nil)
		if err != nil {
			return err
		}
		for _, f := range report.Findings {
			fmt.Printf("%s %s:%d %s\n", id[:8], f.Path, f.Line, f)
		}
		if slices.ContainsFunc(report.Findings, func(f shortcut.Finding) bool { return f.Rule != shortcut.EditedInlineTest }) {
			warned++
		} else if len(report.Findings) > 0 {
			onlyInline++
		}
	}
	fmt.Printf("== %s: %d commits, %d with a warning, and %d more only for inline tests\n", dir, len(ids), warned, onlyInline)
	return nil
}
