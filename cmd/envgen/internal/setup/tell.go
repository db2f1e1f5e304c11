package setup

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/envgen/envgen/internal/system/terminal"
)

// tell shows what was written, what is left to do, and how to undo it. The settings are never shown,
// since they may hold a person's keys.
func (j *job) tell(contract *file, s *settings) {
	switch {
	case !contract.changes():
		j.say("Kept %s as it is.", contract.name)
	case j.DryRun:
		j.say("Would write %s:\n%s", contract.name, indent(string(contract.after)))
	default:
		j.say("Wrote %s.", contract.name)
	}
	switch {
	case s.isShared:
	case s.other != nil:
		j.say("%s the hook from %s to %s.", j.verb("Moved", "move"), s.other.name, s.target.name)
	case !s.target.changes():
		j.say("Kept %s as it is.", s.target.name)
	case s.earlier != nil:
		j.say("%s the hook in %s.", j.verb("Updated", "update"), s.target.name)
	default:
		j.say("%s the hook into %s.", j.verb("Wrote", "write"), s.target.name)
	}
	for _, setting := range j.host.SwitchedOff(j.checkout.Top) {
		j.note("%s, so nothing is checked until you take that out.", setting)
	}
	for _, note := range j.notes {
		j.say("%s", note)
	}
	if !j.DryRun {
		j.tellWhatIsNext()
	}
}

func (j *job) tellWhatIsNext() {
	place := "the top of this checkout"
	if j.from != "." {
		place += ", " + j.checkout.Top
	}
	j.say("Start %s at %s: in a folder below, it may not load the hook.", j.host.Title, place)
	if j.host.Trust != "" {
		j.say("Then %s.", j.host.Trust)
	}
	sharing := "Commit both files to share them."
	if j.Local {
		sharing = "Git sees none of this."
	}
	j.say("%s To undo it, run envgen setup --remove.", sharing)
}

func (j *job) tellRemoval(changed []*file) {
	if len(changed) == 0 {
		j.say("There is no hook of envgen's to remove.")
		return
	}
	for _, f := range changed {
		if f.deleted {
			j.say("%s %s, which held only the hook.", j.verb("Deleted", "delete"), f.name)
		} else {
			j.say("%s the hook from %s.", j.verb("Removed", "remove"), f.name)
		}
	}
	if exists(j.checkout.Top, specFile) {
		j.say("Kept %s. Delete it if nothing else uses it.", specFile)
	}
}

func (j *job) verb(done, planned string) string {
	if j.DryRun {
		return "Would " + planned
	}
	return done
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
