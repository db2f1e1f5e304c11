package loop

import "github.com/envgen/envgen/internal/worktree"

// Status says where a phase stands. It has what a process must know before it can call [Resume].
type Status struct {
	ID, Kind, Snapshot string
	// Agent names the adapter that began the phase, and SessionID is its session.
	Agent, SessionID string
	// Structured says that the phase was given a Schema.
	Structured bool
	// Done says that the phase has its verdict, which is Last.
	Done bool
	// Last is nil until a turn has been judged.
	Last *Verdict
}

// Peek returns the status of the phase p.ID, or without an ID that of the newest phase on the
// snapshot p.Since. It does not become the phase's owner. The error may wrap [ErrUnknownPhase].
func Peek(p Phase) (*Status, error) {
	r, err := peek(&p)
	if err != nil {
		return nil, err
	}
	return &Status{
		ID:         r.ID,
		Kind:       r.Kind,
		Snapshot:   r.Snapshot,
		Agent:      r.Settings.Agent,
		SessionID:  r.Session,
		Structured: r.Settings.Structured,
		Done:       r.done(),
		Last:       r.Last,
	}, nil
}

func peek(p *Phase) (*record, error) {
	if p.ID != "" || p.Since == "" {
		records, err := storeOf(p)
		if err != nil {
			return nil, err
		}
		return records.load(p.ID)
	}
	tree, err := worktree.Resume(p.Dir, p.Since, p.Snapshots)
	if err != nil {
		return nil, err
	}
	r, err := recordOn(tree, newestPhase)
	if r == nil && err == nil {
		err = ErrUnknownPhase
	}
	return r, err
}
