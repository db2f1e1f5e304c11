package hook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
	"github.com/envgen/envgen/cmd/envgen/internal/shellwords"
	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/loop"
)

// maxLineLength is how many characters a line of a notice has at most.
const maxLineLength = 700

// fit returns text if it is short enough for the host. Otherwise it returns its first lines, and then more.
func fit(text, more string) string {
	if len(text) <= hostsettings.MaxOutputBytes {
		return text
	}
	head := text[:max(hostsettings.MaxOutputBytes-len(more)-1, 0)]
	if end := strings.LastIndexByte(head, '\n'); end > len(head)/2 {
		head = head[:end]
	}
	return strings.ToValidUTF8(head, "") + "\n" + more
}

// line makes text one line that is safe to show in a terminal.
func line(text string) string { return terminal.Line(jsontree.Clip(text, maxLineLength)) }

// notice returns the first line of something that the person is told.
func notice(text string) string { return "envgen: " + line(text) }

// joinNotices puts together those that are not empty.
func joinNotices(notices ...string) string {
	notices = slices.DeleteFunc(notices, func(text string) bool { return text == "" })
	return fit(strings.Join(notices, "\n"), "… and more: see envgen report")
}

// count gives a number with its noun, as in "1 file" and "3 files".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// maxNameLength is how many characters of a file's or a test's name a list shows.
const maxNameLength = 120

// firstNames lists the first few names, and counts the others.
func firstNames(names []string, most int) string {
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, jsontree.Clip(name, maxNameLength))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-most)
	}
	return strings.Join(shown, ", ")
}

// fewNames is how many names a line of a receipt shows.
const fewNames = 3

// openSentence names the open work, to follow another sentence. It is empty if there is none.
func openSentence(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return " Open until it passes: " + firstNames(paths, fewNames) + "."
}

// committedSentence names the open files that a commit has closed. It is empty if there are none.
func committedSentence(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return " A commit closed the open work in " + firstNames(paths, fewNames) + "."
}

const howToAccept = ` Type "envgen accept" to keep it.`

// revertNotice tells the person of reverted files. It is empty if there are none.
func revertNotice(at place, reverted []gates.Violation) string {
	if len(reverted) == 0 {
		return ""
	}
	lines := []string{notice("changes outside the write boundary were put back")}
	return at.fitLines(append(lines, revertLines(reverted)...))
}

// aftermath tells what a phase that gets no receipt has reverted or warned of. It is empty if there is nothing.
func aftermath(at place, verdict *loop.Verdict) string {
	warnings := warningLines(verdict, nil, at.reportCommand())
	if len(warnings) == 0 {
		return revertNotice(at, verdict.Reverted)
	}
	first := notice("a turn that was not judged to the end has left this.")
	return at.fitLines(slices.Concat([]string{first}, revertLines(verdict.Reverted), warnings))
}

// revertLines has a line for each file, since each has a copy that the person may want.
func revertLines(reverted []gates.Violation) (lines []string) {
	for _, violation := range reverted {
		lines = append(lines, terminal.Line("  reverted: "+violation.Path+": "+withCopy(violation.Note, violation.Kept)))
	}
	return lines
}

// maxNoteLength is how many characters of a note a line shows.
const maxNoteLength = 300

// withCopy returns the first line of a note, and makes sure that it says where a copy is kept.
func withCopy(note, kept string) string {
	note, _, _ = strings.Cut(note, "\n")
	note = jsontree.Clip(note, maxNoteLength)
	if !strings.Contains(note, kept) {
		note += "; a copy is at " + kept
	}
	return note
}

func (at place) fitLines(lines []string) string {
	return fit(strings.Join(lines, "\n"), "  … and more: "+at.reportCommand()+" lists them all, with their copies")
}

func (at place) reportCommand() string {
	if at.HasOwnTrace {
		return terminal.Line("envgen report --last " + shellwords.Quote(at.Trace))
	}
	return "envgen report --last"
}
