// Package report shows a trace to people: live, in a terminal, and as one HTML file.
package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/trace"
)

// style is how an event looks. The marks differ, so that colour is never the only sign.
type style struct{ Class, Mark string }

var (
	plain       = style{"plain", "·"}
	passed      = style{"passed", "✓"}
	failed      = style{"failed", "■"}
	corrected   = style{"correction", "↻"}
	gateFailure = style{"gate-failure", "✗"}
	violation   = style{"violation", "⊘"}
	agentError  = style{"agent-error", "!"}
	warned      = style{"warned", "⚠"}
	toolCall    = style{"plain tool", "›"}
	refusedTool = style{"refused-tool", "⊗"}
	idle        = style{"plain", "○"}
	notFinished = style{"not-finished", "◐"}
	accepted    = style{"accepted", "☑"}
)

// notable reports whether the event was a setback on the way.
func (s style) notable() bool {
	return !slices.Contains([]style{plain, passed, failed, toolCall, idle, notFinished, accepted}, s)
}

// event is one step of a timeline.
type event struct {
	style
	Label, Summary string
	Details        []detail
	// Text is a whole prompt, reply or correction.
	Text string
	// document is an envelope, which is laid out only if it is shown.
	document json.RawMessage
	// At is the time since the phase first began.
	At string
}

type detail struct{ Item, Note string }

// describe returns the event for a row. Gate results have none: they are shown as evidence.
func describe(row trace.Row) (e event, ok bool) {
	turn := fmt.Sprintf("turn %d", row.Turn)
	switch row.Type {
	case trace.PhaseStart:
		return event{style: plain, Label: "start", Summary: firstLine(row.Request)}, true
	case trace.Prompt:
		return event{style: plain, Label: "prompt", Summary: count(len(row.Text), "byte"), Text: row.Text}, true
	case trace.ToolCall:
		return event{style: toolCall, Label: "tool", Summary: join(firstLine(row.Tool), firstLine(row.Message))}, true
	case trace.PermissionRefused:
		return event{style: refusedTool, Label: "permission refused", Summary: join(firstLine(row.Tool), row.Message)}, true
	case trace.Reply:
		summary := join(count(len(row.Text), "byte"), usage(row.Usage))
		return event{style: plain, Label: turn, Summary: summary, Text: row.Text}, true
	case trace.AgentError:
		return event{style: agentError, Label: "agent error", Summary: turn + ": " + row.Message}, true
	case trace.Refusal:
		return event{style: plain, Label: "refused", Summary: words(row.Reason), Details: notes(row.Problems)}, true
	case trace.Repair:
		summary := count(len(row.Repairs), "repair")
		return event{style: plain, Label: "repaired", Summary: summary, Details: notes(row.Repairs)}, true
	case trace.Envelope:
		return event{style: plain, Label: "envelope", Summary: "valid", document: row.Envelope}, true
	case trace.GateFailure:
		return event{style: gateFailure, Label: "gate failure", Summary: strings.Join(row.Gates, ", ")}, true
	case trace.BoundaryViolation:
		e = event{style: violation, Label: "boundary violation", Summary: count(len(row.Violations), "path")}
		for _, v := range row.Violations {
			e.Details = append(e.Details, detail{v.Path, outcome(v)})
		}
		return e, true
	case trace.Warnings:
		e = event{style: warned, Label: "warning", Summary: count(len(row.Warnings), "path")}
		for _, w := range row.Warnings {
			e.Details = append(e.Details, warningDetail(w))
		}
		return e, true
	case trace.Correction:
		summary := fmt.Sprintf("%d of %d from the %s budget", row.Spent, row.Limit, row.Budget)
		return event{style: corrected, Label: "correction", Summary: summary, Text: row.Text}, true
	case trace.Command:
		return event{style: plain, Label: "command", Summary: join(firstLine(row.Text), row.Message)}, true
	case trace.Acceptance:
		return describeAcceptance(row), true
	case trace.PhaseEnd:
		if row.OK {
			return event{style: passed, Label: "passed", Summary: row.Message}, true
		}
		if row.Reason == reasonIdle {
			summary := cmp.Or(row.Message, "nothing changed, and nothing was claimed")
			return event{style: idle, Label: "idle", Summary: summary}, true
		}
		return event{style: failed, Label: "failed", Summary: cmp.Or(row.Message, words(row.Reason))}, true
	}
	return event{}, false
}

// The reasons of a PhaseEnd that have a look of their own.
const (
	reasonIdle            = "idle"
	reasonReportedFailure = "reported_failure"
)

// byCommit is the Text of an Acceptance that a person made by committing.
const byCommit = "commit"

func describeAcceptance(row trace.Row) event {
	how := "the person typed " + firstLine(row.Text)
	if row.Text == byCommit {
		how = "the person committed open work"
	}
	e := event{style: accepted, Label: "accepted", Summary: join(how, count(len(row.Changes), "file"))}
	for _, file := range row.Changes {
		e.Details = append(e.Details, detail{file.Path, join(file.How, authorOf(file))})
	}
	return e
}

// body returns the text that the event has beyond its summary.
func (e event) body() string {
	if e.document == nil {
		return e.Text
	}
	// The layout of a large or deeply nested envelope would dwarf it.
	const mostLaidOut = 1 << 20
	var out bytes.Buffer
	if len(e.document) > mostLaidOut || json.Indent(&out, e.document, "", "  ") != nil || out.Len() > 20*len(e.document) {
		return string(e.document)
	}
	return out.String()
}

func warningDetail(w trace.Warning) detail {
	return detail{w.Path, join(w.Note, keptAt("a copy is at ", w.Kept, w.Note))}
}

func outcome(v trace.Violation) string {
	result := "not reverted"
	if v.Reverted {
		result = "reverted"
	}
	return join(result, v.Note, keptAt("the agent's version is at ", v.Kept, v.Note))
}

// keptAt says where a copy is, unless there is none or the note has said so.
func keptAt(lead, place, note string) string {
	if strings.Contains(note, place) {
		return ""
	}
	return lead + place
}

func notes(list []trace.Note) []detail {
	details := make([]detail, len(list))
	for i, note := range list {
		details[i] = detail{note.Path, note.Message}
	}
	return details
}

func usage(u trace.Usage) string {
	var tokens, cost string
	if u.InputTokens > 0 || u.OutputTokens > 0 {
		tokens = fmt.Sprintf("%d tokens in, %d out", u.InputTokens, u.OutputTokens)
	}
	if u.CostUSD > 0 {
		cost = fmt.Sprintf("$%.4f", u.CostUSD)
	}
	switch known := join(tokens, cost); {
	case !u.Unknown:
		return known
	case known == "":
		return "usage unknown"
	default:
		return "at least " + known + " (some usage is unknown)"
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func countIfAny(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return count(n, noun)
}

// join lists the parts that are not empty.
func join(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, " · ")
}

func words(code string) string { return strings.ReplaceAll(code, "_", " ") }

func firstLine(text string) string { return firstWords(text, 100) }

// firstWords returns at most so many characters of a text's first line, and marks a cut.
func firstWords(text string, most int) string {
	line, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	line = strings.TrimSpace(line)
	short := fmt.Sprintf("%.*s", most, line)
	if short != line || rest != "" {
		return short + " …"
	}
	return short
}
