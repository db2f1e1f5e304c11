package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"sync"
)

// Step is what a [Scripted] session does in one turn: Events, then the other fields in order.
type Step struct {
	// Remove lists files and folders to delete, by slash path in the worktree.
	Remove []string
	// Write maps slash paths in the worktree to their new content.
	Write map[string]string
	// Do does anything else. Its error fails the turn.
	Do func(ctx context.Context, turn Turn) error
	// Err fails the turn, as in &agent.Error{Cause: agent.RateLimited}.
	Err error
	// Text is the reply.
	Text  string
	Usage Usage
	// Events go to the turn's Control.OnEvent. If that ends the turn's context, the step stops there.
	Events []Event
}

// Scripted is a session for tests: it plays one step a turn and remembers what it was sent.
type Scripted struct {
	mu    sync.Mutex
	steps []Step
	turns []Turn
}

// Script returns a session that plays the steps. A turn past the last step fails.
func Script(steps ...Step) *Scripted { return &Scripted{steps: slices.Clone(steps)} }

// Send plays the next step.
func (s *Scripted) Send(ctx context.Context, turn Turn) (Reply, error) {
	reply := Reply{SessionID: "scripted"}
	if ctx.Err() != nil {
		return reply, whyEnded(ctx)
	}
	s.mu.Lock()
	s.turns = append(s.turns, turn)
	played := len(s.turns)
	s.mu.Unlock()
	if played > len(s.steps) {
		return reply, &Error{Agent: "scripted", Cause: Failed, Message: fmt.Sprintf("the script has no step %d", played)}
	}
	step := s.steps[played-1]
	if err := step.announce(ctx, turn, &reply); err != nil {
		return reply, err
	}
	reply.Usage = step.Usage
	if err := step.edit(turn.Dir); err != nil {
		return reply, &Error{Agent: "scripted", Cause: Failed, Err: err}
	}
	if step.Do != nil {
		if err := step.Do(ctx, turn); err != nil {
			return reply, err
		}
	}
	if step.Err == nil {
		reply.Text = step.Text
	}
	return reply, step.Err
}

// Turns returns what the session has been sent so far.
func (s *Scripted) Turns() []Turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.turns)
}

// announce sends the session's id and the step's events. If the listener ends the turn, reply is
// left with the usage that it was told.
func (s Step) announce(ctx context.Context, turn Turn, reply *Reply) error {
	listen := turn.control().OnEvent
	if listen == nil {
		return nil
	}
	for _, event := range slices.Concat([]Event{{Type: EventSession, SessionID: reply.SessionID}}, s.Events) {
		if listen(event); event.Type == EventUsage {
			reply.Usage = event.Usage
		}
		if ctx.Err() != nil {
			reply.Usage.Unknown = true
			return whyEnded(ctx)
		}
	}
	return nil
}

func (s Step) edit(dir string) error {
	if len(s.Remove)+len(s.Write) == 0 {
		return nil
	}
	root, err := os.OpenRoot(cmp.Or(dir, "."))
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range s.Remove {
		if err := root.RemoveAll(name); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Write)) {
		if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
			return err
		}
		if err := root.WriteFile(name, []byte(s.Write[name]), 0o666); err != nil {
			return err
		}
	}
	return nil
}
