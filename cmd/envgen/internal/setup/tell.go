package setup

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/spec"
)

var hooksOff = regexp.MustCompile(`"disableAllHooks"\s*:\s*true|"hooksConfig"\s*:\s*\{[^}]*"enabled"\s*:\s*false`)

// noteSettings tells of what would keep the hook from doing its job.
func (j *job) noteSettings(settings file, loaded *spec.Spec) {
	for _, name := range j.host.Files() {
		if hooksOff.MatchString(textOf(j.top, name)) {
			j.note("%s turns all hooks off, so nothing is checked until you turn them on.", name)
		}
	}
	if len(loaded.Protected) == 0 {
		j.note("The spec protects nothing. Add the spec and %s under protected, so that the agent cannot change its own checks.", settings.name)
	}
}

// tell shows what was written, what is left to do, and how to undo it.
func (j *job) tell(contract, settings file) {
	verb := "Wrote"
	if j.DryRun {
		verb = "Would write"
	}
	var created, undo []string
	for _, f := range []file{contract, settings} {
		switch {
		case !f.changes():
			j.say("Kept %s as it is.", f.name)
		case f.name == contract.name:
			j.say("\n%s %s:\n%s\n", verb, f.name, indent(string(f.after)))
		default: // The rest of the settings is not shown, since it may hold a person's keys.
			j.say("%s the hook into %s, %s", verb, f.name, strings.Replace(j.summary, "\n", "\n    ", 1))
		}
		if !f.existed {
			created = append(created, f.name)
		} else if f.changes() && f.name == settings.name {
			undo = append(undo, "remove from "+f.name+" the entries that run envgen hook")
		}
	}
	if len(j.notes) > 0 {
		j.say("\n%s", strings.Join(j.notes, "\n"))
	}
	if j.DryRun {
		return
	}
	next := "Start " + j.host.Title + " in this checkout"
	if j.host.Trust != "" {
		next += ", and " + j.host.Trust
	}
	j.say("\n%s. After a turn, envgen report --last shows the evidence.", next)
	if len(created) > 0 {
		undo = slices.Insert(undo, 0, "delete "+strings.Join(created, " and "))
	}
	if len(undo) > 0 {
		j.say("To undo: %s.", strings.Join(undo, ", and "))
	}
}

var lineWithText = regexp.MustCompile(`(?m)^.`)

func indent(text string) string {
	return lineWithText.ReplaceAllString(strings.TrimRight(text, " \t\r\n"), "    $0")
}

func (j *job) say(format string, args ...any) {
	fmt.Fprintln(j.out, terminal.Block(fmt.Sprintf(format, args...)))
}

func (j *job) note(format string, args ...any) {
	j.notes = append(j.notes, fmt.Sprintf(format, args...))
}
