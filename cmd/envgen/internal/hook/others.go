package hook

import (
	"context"
	"iter"
	"slices"

	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/worktree/activity"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
)

// A turn's changes become open work at its verdict, or at its session's next prompt. This file has a
// session reckon with the turns of others that have had neither.

// othersInTurn yields the worktree's other sessions whose agents have used tools in a turn that has no
// verdict. Each is locked meanwhile. One whose own hook is running is passed over.
func (s *session) othersInTurn(at place) iter.Seq[*session] {
	return func(yield func(*session) bool) {
		home := s.entry.Folder
		for _, entry := range home.Entries(state.Sessions) {
			other := &session{config: s.config, here: at, entry: entry}
			if entry == s.entry || !other.recallsTurnIn(at) {
				continue
			}
			lock, err := entry.TryLock()
			if err != nil {
				continue
			}
			other.event.Session = other.Session
			other.log = activity.LogOf(home, other.Session)
			other.history = other.log.History()
			// Its hook may have run before the lock was taken.
			goOn := !other.recallsTurnIn(at) || !other.workedUnjudged() || yield(other)
			lock.Release()
			if !goOn {
				return
			}
		}
	}
}

// recallsTurnIn reads the session's memory, and reports whether it has a turn of this hook's with no verdict.
func (s *session) recallsTurnIn(at place) bool {
	s.memory = memory{}
	if s.entry.Read(memoryRecord, &s.memory) != nil || s.Hook != s.config.ID || s.Current == nil {
		return false
	}
	return !s.Current.HadVerdict && s.Current.Place.Dir == at.Dir
}

// endBrokenOffTurns makes open work of what other sessions have left behind. After Esc a person may well
// start a new session, and the old one then never gets the prompt that would do so.
func (s *session) endBrokenOffTurns(ctx context.Context, at place) {
	for other := range s.othersInTurn(at) {
		if other.history.IsBrokenOff() {
			// If this fails, that session's own next pass warns of it.
			_, _ = other.endCurrent(ctx, "the turn was broken off, and another session went on")
			_ = other.save()
		}
	}
}

// othersRunningWork returns the uncommitted files that other sessions' agents have changed in turns that still run.
func (s *session) othersRunningWork(ctx context.Context, at place) (paths []string) {
	for other := range s.othersInTurn(at) {
		for _, file := range other.peek(ctx) {
			if file.Author == change.Agent && !file.Committed {
				paths = append(paths, file.Path)
			}
		}
	}
	return paths
}

// othersGuardedWork returns a warning of the tests and protected files that a running turn of another session
// had changed before this one began. The verdict has taken them as they are.
func (s *session) othersGuardedWork(verdict *loop.Verdict) []string {
	earlier := slices.DeleteFunc(slices.Clone(s.othersAtWork), func(path string) bool {
		return slices.ContainsFunc(verdict.Changes, func(file trace.Change) bool { return file.Path == path })
	})
	guarded := s.guardedAmong(earlier)
	if len(guarded) == 0 {
		return nil
	}
	return []string{"another session has changed " + firstNames(guarded, fewNames) + " in a turn that has no verdict yet"}
}
