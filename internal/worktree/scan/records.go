package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/envgen/envgen/internal/state"
)

// Records are the small values that are kept with a snapshot, and go with it. They are safe for concurrent use.
type Records struct {
	Entry state.Entry
	// memory takes the place of the entry, for a snapshot that is not stored.
	memory *sync.Map
}

// InMemory reports whether the records last only as long as this process.
func (r Records) InMemory() bool { return r.memory != nil }

// Write replaces a record.
func (r Records) Write(name string, value any) error {
	if r.InMemory() {
		record, err := state.Encode(value)
		r.memory.Store(name, record)
		return err
	}
	// A snapshot that another process has released must not come back in part.
	if !r.Entry.Has("") {
		return fmt.Errorf("write to snapshot %s: %w", r.Entry.Key, fs.ErrNotExist)
	}
	return r.Entry.Write(name, value)
}

// Read reads a record. The error is fs.ErrNotExist if there is none.
func (r Records) Read(name string, value any) error {
	if r.InMemory() {
		record, ok := r.memory.Load(name)
		if !ok {
			return fs.ErrNotExist
		}
		return state.Decode(record.([]byte), value)
	}
	err := r.Entry.Read(name, value)
	if _, isOfFile := errors.AsType[*fs.PathError](err); err == nil || isOfFile {
		return err
	}
	return fmt.Errorf("snapshot %s is damaged: %w", r.Entry.Key, err)
}

// ReadIfThere is Read for a record that most snapshots lack. It then leaves the value as it is.
func (r Records) ReadIfThere(name string, value any) error {
	if err := r.Read(name, value); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Delete removes a record, if there is one.
func (r Records) Delete(name string) error {
	if r.InMemory() {
		r.memory.Delete(name)
		return nil
	}
	return r.Entry.Delete(name)
}
