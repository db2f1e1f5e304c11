package report

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/envgen/envgen/runtime/trace"
)

// phaseSummary is one phase's verdict, with what it takes to go on with the phase.
type phaseSummary struct {
	Phase    string          `json:"phase"`
	Name     string          `json:"name"`
	Kind     string          `json:"kind"`
	OK       bool            `json:"ok"`
	Reason   string          `json:"reason"`
	Turns    int             `json:"turns"`
	Envelope json.RawMessage `json:"envelope"`
	Snapshot string          `json:"snapshot,omitempty"`
	Session  string          `json:"session,omitempty"`
	Usage    trace.Usage     `json:"usage"`
	Warnings []trace.Warning `json:"warnings,omitempty"`
	Changes  []trace.Change  `json:"changes,omitempty"`
	Open     []string        `json:"open,omitempty"`
}

// acceptanceSummary is open work that a person has closed.
type acceptanceSummary struct {
	Time    time.Time      `json:"time"`
	Session string         `json:"session,omitempty"`
	By      string         `json:"by"`
	Changes []trace.Change `json:"changes"`
}

// JSON writes the trace's verdicts as one object, a phase at a time. Idle phases are only counted,
// since a program would read their "ok": false as a failure.
func (j *Journal) JSON(ctx context.Context, w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "{\n  \"ok\": %t,\n  \"phases\": [", j.OK())
	separator := "\n    "
	closing := "]"
	for _, e := range j.phases {
		if e.state == stateIdle {
			continue
		}
		if err := j.writePhase(ctx, out, separator, "    ", &e); err != nil {
			return err
		}
		separator = ",\n    "
		closing = "\n  ]"
	}
	if err := j.writePhase(ctx, out, closing+",\n  \"last_good\": ", "  ", j.lastGood()); err != nil {
		return err
	}
	if j.stale {
		fmt.Fprint(out, ",\n  \"stale\": true")
	}
	if err := j.writeAcceptances(ctx, out); err != nil {
		return err
	}
	if idle := countStates(j.phases)[stateIdle]; idle > 0 {
		fmt.Fprintf(out, ",\n  \"idle_phases\": %d", idle)
	}
	for _, lines := range []struct {
		key     string
		numbers []int
	}{{"torn_lines", j.torn.numbers}, {"damaged_lines", j.damaged.numbers}} {
		if len(lines.numbers) == 0 {
			continue
		}
		if err := writeValue(out, fmt.Sprintf(",\n  %q: ", lines.key), "  ", lines.numbers); err != nil {
			return err
		}
	}
	fmt.Fprint(out, "\n}\n")
	return out.Flush()
}

func (j *Journal) writeAcceptances(ctx context.Context, w io.Writer) error {
	lead := ",\n  \"acceptances\": [\n    "
	closing := ""
	for _, e := range j.phases {
		if !e.isAcceptance {
			continue
		}
		p, err := j.view(ctx, e)
		if err != nil {
			return err
		}
		summary := acceptanceSummary{Time: p.act.Time, Session: p.Session, By: p.act.Text, Changes: p.act.Changes}
		if err := writeValue(w, lead, "    ", summary); err != nil {
			return err
		}
		lead = ",\n    "
		closing = "\n  ]"
	}
	_, err := io.WriteString(w, closing)
	return err
}

func (j *Journal) writePhase(ctx context.Context, w io.Writer, lead, margin string, e *entry) error {
	if e == nil {
		return writeValue(w, lead, margin, nil)
	}
	p, err := j.view(ctx, *e)
	if err != nil {
		return err
	}
	summary := phaseSummary{
		Phase: p.ID, Name: p.Start.Name, Kind: p.Start.Kind, OK: p.OK(), Reason: "unfinished", Turns: p.Turns,
		Envelope: p.Envelope, Snapshot: p.Start.Snapshot, Session: p.Session, Usage: p.Usage, Warnings: p.warnings(),
	}
	if p.End != nil {
		summary.Reason = p.End.Reason
		summary.Changes = p.End.Changes
		summary.Open = p.End.Open
	}
	return writeValue(w, lead, margin, summary)
}

// writeValue writes lead, and then a value whose further lines begin with margin.
func writeValue(w io.Writer, lead, margin string, value any) error {
	text := bytes.NewBufferString(lead)
	encoder := json.NewEncoder(text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(margin, "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := w.Write(bytes.TrimSuffix(text.Bytes(), []byte("\n")))
	return err
}
