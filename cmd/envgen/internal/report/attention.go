package report

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/trace"
)

// maxConcerns is the length of the list that a session's page begins with.
const maxConcerns = 20

// concern is something that still needs a person's eye.
type concern struct {
	style
	Label, Text string
	// Phase is the number of the phase that it comes from, and Title that phase's title.
	Phase int
	Title string
}

// attention gathers the concerns of a trace. It is shown the phases from the newest to the oldest,
// so that it can leave out what a later turn has settled.
type attention struct {
	sessions map[string]*sessionState
	// unsettled has the failures and the open work, which come before the warnings.
	unsettled, warnings []concern
}

// sessionState says what the later phases of a session have decided already.
type sessionState struct{ openWork, verdict, onOrOff bool }

func (a *attention) add(phase *phaseView, number int) {
	note := func(list *[]concern, look style, label, text string) {
		if len(*list) <= maxConcerns {
			*list = append(*list, concern{look, label, firstWords(text, 300), number, phase.title()})
		}
	}
	noteWarnings := func() {
		for _, warning := range phase.warnings() {
			note(&a.warnings, warned, "warning", warning.Path+": "+warning.Note)
		}
	}
	later := a.stateOf(phase)
	switch {
	case phase.act != nil && phase.act.Type == trace.Command:
		isSwitch := phase.act.Text == "envgen off" || phase.act.Text == "envgen on"
		if !isSwitch || later.onOrOff {
			return
		}
		later.onOrOff = true
		if phase.act.Text == "envgen off" {
			note(&a.unsettled, warned, phase.act.Text, phase.act.Message)
		}
		return
	case phase.act != nil:
		// An acceptance settles the failures before it, unless it leaves some of their work open.
		later.verdict = later.verdict || phase.End != nil && len(phase.End.Open) == 0
	case !phase.Idle() && !later.verdict:
		later.verdict = true
		if phase.badge() == badgeNotFinished {
			note(&a.unsettled, notFinished, "not finished", phase.cause())
		} else if !phase.OK() {
			note(&a.unsettled, gateFailure, "failed", phase.cause())
		}
		noteWarnings()
	case phase.OK() || phase.Idle():
		// Nothing judges these changes again, so their warnings stand.
		noteWarnings()
	}
	if phase.End != nil && !later.openWork {
		later.openWork = true
		if open := phase.End.Open; len(open) > 0 {
			note(&a.unsettled, notFinished, "open work", firstPaths(open)+". It is judged until it passes or you accept it.")
		}
	}
}

// stateOf returns the state of a phase's session. A phase that is part of none stands alone.
func (a *attention) stateOf(phase *phaseView) *sessionState {
	if !phase.inSession() {
		return new(sessionState)
	}
	if a.sessions == nil {
		a.sessions = map[string]*sessionState{}
	}
	id := strings.Clone(phase.Start.Session)
	if a.sessions[id] == nil {
		a.sessions[id] = new(sessionState)
	}
	return a.sessions[id]
}

// concerns returns the list, and whether it has been cut short.
func (a *attention) concerns() (list []concern, isCut bool) {
	list = slices.Concat(a.unsettled, a.warnings)
	return list[:min(len(list), maxConcerns)], len(list) > maxConcerns
}
