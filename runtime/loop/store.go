package loop

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/worktree"
)

// store keeps the records of a worktree's phases in its state folder.
type store struct{ folder state.Folder }

func storeOf(p *Phase) (store, error) {
	if p.Snapshots.StateDir != "" {
		return store{state.Folder(p.Snapshots.StateDir)}, nil
	}
	folder, err := worktree.StateDir(p.Dir)
	return store{state.Folder(folder)}, err
}

func storeBeside(tree *worktree.Phase) store { return store{state.Folder(tree.StateDir())} }

const recordName = "record"

func (s store) entry(id string) state.Entry {
	return s.folder.Entry(state.Phases, state.Key("phase "+id))
}

// owner is the entry that the owner of a phase locks, and in which it lists the processes that it
// starts. It goes by the snapshot, which all the tries at one piece of work share.
func (s store) owner(snapshot string) state.Entry {
	return s.folder.Entry(state.Phases, state.Key("owner "+snapshot))
}

func (s store) processes(snapshot string) string { return s.owner(snapshot).Path("processes") }

// lock makes the caller the one owner of an entry, until it releases the lock or dies.
func lock(entry state.Entry) (*state.Lock, error) {
	held, err := entry.TryLock()
	if errors.Is(err, state.ErrLocked) {
		return nil, fmt.Errorf("%w: %w", ErrOwned, err)
	} else if err != nil {
		return nil, fmt.Errorf("lock the phase: %w", err)
	}
	entry.Touch()
	return held, nil
}

// reserve keeps an id for a new phase until the caller releases the lock.
func (s store) reserve(id string) (*state.Lock, error) {
	held, err := lock(s.entry(id))
	if err == nil && s.entry(id).Has(recordName) {
		held.Release()
		return nil, fmt.Errorf("%w: %s", ErrExists, id)
	}
	return held, err
}

// save stores the record as JSON, which tells an empty list of gates or writes from none.
func (s store) save(r *record) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return s.entry(r.ID).Write(recordName, text)
}

func (s store) load(id string) (*record, error) {
	var text []byte
	err := s.entry(id).Read(recordName, &text)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w %q: it did not begin in this worktree, it has expired, "+
			"or another version of envgen began it; begin a new one", ErrUnknownPhase, id)
	}
	r := new(record)
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber() // An expected number must keep its digits.
		err = decoder.Decode(r)
	}
	if err != nil {
		return nil, fmt.Errorf("read the state of the phase %q: %w", id, err)
	}
	// The record must last as long as its snapshot, whose expiry every use puts off.
	s.entry(id).Touch()
	return r, nil
}

// A snapshot knows two of its phases by their ids. The first one's terms hold for every later check,
// and the newest one is the only one that may still come to a verdict.
const (
	firstPhase  = "first phase"
	newestPhase = "newest phase"
)

// recordOn returns the first or the newest phase of a snapshot, or nil if it has had none.
func recordOn(tree *worktree.Phase, which string) (*record, error) {
	id, err := tree.Pinned(which)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return storeBeside(tree).load(string(id))
}

// adoptTerms lets the terms of a snapshot's first phase win, if that was of the same kind.
func adoptTerms(r *record, tree *worktree.Phase) error {
	first, err := recordOn(tree, firstPhase)
	if first != nil && first.Kind == r.Kind {
		r.Terms = first.Terms.demanding(r.Terms)
	}
	return err
}
