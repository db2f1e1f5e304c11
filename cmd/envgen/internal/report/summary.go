package report

import (
	"encoding/json"

	"github.com/envgen/envgen/runtime/trace"
)

// Summary is a trace's verdicts, for programs.
type Summary struct {
	OK     bool           `json:"ok"`
	Phases []PhaseSummary `json:"phases"`
	// LastGood is the phase that passed last, which a driver restarts from.
	LastGood *PhaseSummary `json:"last_good"`
	Torn     []int         `json:"torn_lines,omitempty"`
	Damaged  []int         `json:"damaged_lines,omitempty"`
}

// PhaseSummary is one phase's verdict, with what it takes to go on with the phase.
type PhaseSummary struct {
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
}

// Summarize returns the trace's verdicts.
func Summarize(log *trace.Log) Summary {
	summary := Summary{OK: log.OK(), Phases: make([]PhaseSummary, len(log.Phases)), Torn: log.Torn, Damaged: log.Damaged}
	lastGood := log.LastGood()
	for i, p := range log.Phases {
		summary.Phases[i] = PhaseSummary{
			Phase: p.ID, Name: p.Start.Name, Kind: p.Start.Kind, OK: p.OK(), Reason: "unfinished", Turns: p.Turns,
			Envelope: p.Envelope, Snapshot: p.Start.Snapshot, Session: p.Session, Usage: p.Usage,
		}
		if p.End != nil {
			summary.Phases[i].Reason = p.End.Reason
		}
		if p == lastGood {
			summary.LastGood = &summary.Phases[i]
		}
	}
	return summary
}
