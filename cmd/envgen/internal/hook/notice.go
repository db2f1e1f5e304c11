package hook

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/cmd/envgen/internal/shellwords"
	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/judging/phase"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// maxOutputBytes bounds each text that the hook prints. Claude Code shows only a preview of more
// than 10,000 characters, and Codex cuts at 2,500 tokens, which it takes for 10,000 bytes.
const maxOutputBytes = 9000

// maxNoteLength is how many characters of one message or note a notice shows.
const maxNoteLength = 500

// fit returns text if it is short enough. Otherwise it returns its first lines, and then more.
func fit(text, more string) string {
	if len(text) <= maxOutputBytes {
		return text
	}
	head := text[:max(maxOutputBytes-len(more)-1, 0)]
	if end := strings.LastIndexByte(head, '\n'); end > len(head)/2 {
		head = head[:end]
	}
	return strings.ToValidUTF8(head, "") + "\n" + more
}

// notice returns one line for the person.
func notice(text string) string {
	return "envgen: " + terminal.Line(jsontree.Clip(text, maxNoteLength))
}

// joinNotices puts together those that are not empty.
func joinNotices(notices ...string) string {
	notices = slices.DeleteFunc(notices, func(text string) bool { return text == "" })
	return fit(strings.Join(notices, "\n"), "… and more: see envgen report")
}

// verdictNotice tells the person the verdict, and then what has become of files, which matters most.
func verdictNotice(p *begun, out *outcome) string {
	var head string
	switch out.Reason {
	case phase.Passed:
		head = notice("passed: " + out.Message)
	case phase.Idle:
		if len(out.Warnings) == 0 {
			return ""
		}
		head = notice(out.Message)
	case phase.NotChecked:
		head = notice("NOT CHECKED: " + out.Message)
	default:
		head = notice("FAILED: "+out.Message) + "; see " + reportCommand(p)
	}
	lines := append([]string{head}, revertLines(p.Reverted)...)
	var others []string
	for _, warning := range out.Warnings {
		if line := item("warning", warning.Path, warning.Note, warning.Kept); warning.Kept != "" {
			lines = append(lines, line)
		} else {
			others = append(others, line)
		}
	}
	for _, violation := range out.Boundary {
		if !violation.Reverted {
			lines = append(lines, item("not reverted", violation.Path, violation.Note, violation.Kept))
		}
	}
	for _, result := range out.Gates {
		for _, check := range result.Checks {
			if check.Warning {
				lines = append(lines, item("warning", check.Item, check.Note, ""))
			}
		}
	}
	return listNotice(p, append(lines, others...))
}

// revertNotice tells the person of reverted files. It is empty if there are none.
func revertNotice(p *begun, reverted []gates.Violation) string {
	if len(reverted) == 0 {
		return ""
	}
	return listNotice(p, append([]string{notice("changes outside the write boundary were put back")}, revertLines(reverted)...))
}

func revertLines(reverted []gates.Violation) (lines []string) {
	for _, violation := range reverted {
		lines = append(lines, item("reverted", violation.Path, violation.Note, violation.Kept))
	}
	return lines
}

func item(label, name, note, kept string) string {
	note, _, _ = strings.Cut(note, "\n")
	if note = jsontree.Clip(note, maxNoteLength); !strings.Contains(note, kept) {
		note += "; a copy is at " + kept
	}
	return terminal.Line("  " + label + ": " + name + ": " + note)
}

func listNotice(p *begun, lines []string) string {
	return fit(strings.Join(lines, "\n"), "  … and more: "+reportCommand(p)+" lists them all, with their copies")
}

func reportCommand(p *begun) string {
	return terminal.Line("envgen report --last " + shellwords.Quote(p.Trace))
}
