package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/envgen/envgen/internal/testing/baseline"
)

// commands lists those that do something, in the order of the help.
func commands(parent *cobra.Command) (all []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.HasSubCommands() {
			all = append(all, commands(cmd)...)
		} else {
			all = append(all, cmd)
		}
	}
	return all
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range commands(newRootCommand()) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
	}
}

func TestFlagsStay(t *testing.T) {
	var features []string
	for _, cmd := range commands(newRootCommand()) {
		features = append(features, cmd.CommandPath())
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			features = append(features, fmt.Sprintf("%s --%s %s %q", cmd.CommandPath(), flag.Name, flag.Value.Type(), flag.DefValue))
			if flag.Shorthand != "" {
				features = append(features, fmt.Sprintf("%s -%s is --%s", cmd.CommandPath(), flag.Shorthand, flag.Name))
			}
		})
	}
	baseline.Hold(t, "testdata/flags.txt", features, *update)
}

func TestTheManualHasTheHelp(t *testing.T) {
	const name, marker = "../../docs/cli.md", "<!-- The rest is the commands' help. go test ./cmd/envgen -update refreshes it. -->\n"
	page, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), marker)
	want := introduction + marker
	for _, cmd := range commands(newRootCommand()) {
		description := cmd.Long
		if description == "" {
			description = cmd.Short + "."
		}
		want += fmt.Sprintf("\n## %s\n\n%s\n\n```\n%s\n\n%s\n", cmd.CommandPath(), description, cmd.UseLine(), cmd.Example)
		if cmd.HasFlags() {
			want += "\n" + cmd.Flags().FlagUsagesWrapped(110)
		}
		want += "```\n"
	}
	if *update {
		page, err = []byte(want), os.WriteFile(name, []byte(want), 0o666)
	}
	if diff := cmp.Diff(want, string(page)); diff != "" || err != nil {
		t.Errorf("%s is out of date (%v); run with -update:\n%s", name, err, diff)
	}
}
