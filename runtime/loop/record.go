package loop

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/runtime/trace"
)

// record is all that a phase carries from one step to the next. Its texts are masked.
type record struct {
	ID       string    `json:"id"`
	Kind     string    `json:"kind"`
	Snapshot string    `json:"snapshot"`
	Began    time.Time `json:"began"`
	Terms    terms     `json:"terms"`
	Settings settings  `json:"settings"`

	// Turns counts those that have ended.
	Turns         int         `json:"turns"`
	EnvelopeSpent int         `json:"envelope_spent"`
	GatesSpent    int         `json:"gates_spent"`
	Usage         agent.Usage `json:"usage"`
	Session       string      `json:"session"`
	// Sent has what the agent was told, so that an echo of it is not taken for an answer. The last is
	// what the agent is to answer now.
	Sent []string `json:"sent"`
	// Warnings and Reverted are those of the turns so far.
	Warnings []gates.Warning   `json:"warnings,omitempty"`
	Reverted []gates.Violation `json:"reverted,omitempty"`

	// InFlight is the usage so far of a turn that was sent and has not come back.
	InFlight *agent.Usage `json:"in_flight,omitempty"`
	// Pending is a reply that has been paid for and not yet judged.
	Pending *answer `json:"pending,omitempty"`
	// Last is the verdict of the newest step.
	Last *Verdict `json:"last,omitempty"`
	// Standing is the verdict that the phase had when its agent was woken. It holds again if the
	// agent changes nothing and makes no other claim.
	Standing *Verdict `json:"standing,omitempty"`
	// Unsettled says that the phase has ended, but its changes could not be saved as open work.
	Unsettled bool `json:"unsettled,omitempty"`
	// Outbox has the rows of the newest step until the trace is known to have them.
	Outbox []trace.Row `json:"outbox,omitempty"`
}

// settings say how a phase is run.
type settings struct {
	// Name labels the phase in the trace.
	Name    string `json:"name"`
	Request string `json:"request"`
	// Agent names the adapter whose session the phase has.
	Agent string `json:"agent,omitempty"`
	// Trace is the path of the phase's trace, if it has one.
	Trace   string        `json:"trace,omitempty"`
	Retries shape.Retries `json:"retries"`
	Budget  Budget        `json:"budget,omitzero"`
	// EnvelopeFile is read in place of each reply.
	EnvelopeFile string `json:"envelope_file,omitempty"`
	// Structured says that replies are held to a schema, and so cannot have a fence around them.
	Structured    bool `json:"structured,omitempty"`
	MaxCorrection int  `json:"max_correction,omitempty"`
	// KeepSnapshot leaves the release of the snapshot to the caller, even after a pass.
	KeepSnapshot bool     `json:"keep_snapshot,omitempty"`
	SecretEnv    []string `json:"secret_env,omitempty"`
}

// newRecord describes a phase that is about to begin. The kind is nil if the phase cannot.
func newRecord(kind *shape.Kind, p *Phase) *record {
	r := &record{
		ID:      cmp.Or(p.ID, strings.ToLower(rand.Text()[:16])),
		Began:   time.Now(),
		Terms:   termsOf(p),
		Session: p.SessionID,
		Settings: settings{
			Name:          p.Name,
			Request:       p.Request,
			Budget:        p.Budget,
			EnvelopeFile:  p.EnvelopeFile,
			Structured:    p.Schema != "",
			MaxCorrection: p.MaxCorrection,
			KeepSnapshot:  p.Since != "" || p.Snapshots.Session != nil,
			SecretEnv:     p.SecretEnv,
		},
	}
	if kind != nil {
		r.Kind = kind.Name
		r.Settings.Name = cmp.Or(p.Name, kind.Name)
		r.Settings.Retries.Envelope = *cmp.Or(p.EnvelopeRetries, &kind.Retries.Envelope)
		r.Settings.Retries.Gates = *cmp.Or(p.GateRetries, &kind.Retries.Gates)
	}
	if adapter, ok := p.Session.(*agent.Adapter); ok {
		r.Settings.Agent = adapter.Name()
	}
	if p.Trace != nil {
		r.Settings.Trace = p.Trace.Path()
	}
	return r
}

// done reports whether the phase has its verdict.
func (r *record) done() bool { return r.Last != nil && r.Last.Done }

// next returns what the agent is to answer now: the first prompt, or the newest correction.
func (r *record) next() string {
	if len(r.Sent) == 0 {
		return ""
	}
	return r.Sent[len(r.Sent)-1]
}

// countTurn notes that a turn has ended, and what it cost.
func (r *record) countTurn(reply agent.Reply) {
	r.Turns++
	r.Session = cmp.Or(reply.SessionID, r.Session)
	r.Usage = r.Usage.Add(reply.Usage)
	r.InFlight = nil
}

// deadline is when the phase's time runs out. It is zero if the budget sets no time.
func (r *record) deadline() time.Time {
	if limit := r.Settings.Budget.Time; limit > 0 {
		return r.Began.Add(limit)
	}
	return time.Time{}
}

// overspent returns an error that wraps ErrOverBudget once any budget is used up.
func (r *record) overspent() error {
	budget := r.Settings.Budget
	usage := r.Usage
	if r.InFlight != nil {
		usage = usage.Add(*r.InFlight)
	}
	tokens := usage.InputTokens + usage.OutputTokens
	switch {
	case budget.Tokens > 0 && tokens >= budget.Tokens:
		return fmt.Errorf("%w: the phase used %d tokens, and may use %d", ErrOverBudget, tokens, budget.Tokens)
	case budget.CostUSD > 0 && usage.CostUSD >= budget.CostUSD:
		return fmt.Errorf("%w: the phase cost $%.4g, and may cost $%.4g", ErrOverBudget, usage.CostUSD, budget.CostUSD)
	case budget.Time > 0 && !time.Now().Before(r.deadline()):
		return fmt.Errorf("%w: the phase has had its %s", ErrOverBudget, budget.Time)
	}
	return nil
}

// warnOfUncountedSpending says that a cap has nothing to go by.
func (r *record) warnOfUncountedSpending(turn agent.Usage) {
	budget := r.Settings.Budget
	lacksTokens := budget.Tokens > 0 && (turn.Unknown || turn.InputTokens+turn.OutputTokens == 0)
	lacksCost := budget.CostUSD > 0 && (turn.Unknown || turn.CostUSD == 0)
	if lacksTokens || lacksCost {
		r.warn("the agent did not report all that it spent, so the budget may have been passed unseen")
	}
}

// warn adds a warning about the phase as a whole, once.
func (r *record) warn(note string) {
	warning := gates.Warning{Path: ".", Note: note}
	if !slices.Contains(r.Warnings, warning) {
		r.Warnings = append(r.Warnings, warning)
	}
}

// carryWarnings adds to a turn's warnings those of earlier turns that it does not repeat, and returns
// them. A file that was put back, for one, is no longer changed in the next turn.
func (r *record) carryWarnings(verdict *Verdict) (earlier []gates.Warning) {
	repeated := make(map[gates.Warning]bool, len(verdict.Warnings))
	for _, warning := range verdict.Warnings {
		repeated[gates.Warning{Path: warning.Path, Kept: warning.Kept}] = warning.Path != "."
		repeated[warning] = true
	}
	for _, warning := range r.Warnings {
		if !repeated[warning] && !repeated[gates.Warning{Path: warning.Path, Kept: warning.Kept}] {
			earlier = append(earlier, warning)
		}
	}
	verdict.Warnings = append(verdict.Warnings, earlier...)
	r.Warnings = verdict.Warnings
	return earlier
}

// describe fills in what a verdict says of its phase.
func (r *record) describe(verdict *Verdict) {
	verdict.ID = r.ID
	verdict.Turns = r.Turns
	verdict.Usage = r.Usage
	verdict.SessionID = r.Session
	verdict.Snapshot = r.Snapshot
	if verdict.OK && !r.Settings.KeepSnapshot {
		verdict.Snapshot = ""
	}
}
