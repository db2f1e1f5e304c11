package state

import (
	"errors"

	"github.com/gofrs/flock"
)

// ErrLocked reports an entry that another process, or another call in this one, has locked.
var ErrLocked = errors.New("another process is working on it")

const lockFile = "lock"

// Lock is the hold of one process on an entry. It ends with Release, or with the process.
type Lock struct{ file *flock.Flock }

// Lock waits until the caller is the only one to hold the entry. It makes the entry if need be.
func (e Entry) Lock() (*Lock, error) {
	if err := e.Create(); err != nil {
		return nil, err
	}
	file := flock.New(e.Path(lockFile))
	if err := file.Lock(); err != nil {
		return nil, err
	}
	return &Lock{file}, nil
}

// TryLock is Lock for a caller that does not wait. The error is ErrLocked if the entry is held.
func (e Entry) TryLock() (*Lock, error) {
	if err := e.Create(); err != nil {
		return nil, err
	}
	file := flock.New(e.Path(lockFile))
	locked, err := file.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, ErrLocked
	}
	return &Lock{file}, nil
}

// Release gives the entry up. It may be called twice, and on a nil Lock.
func (l *Lock) Release() {
	if l != nil {
		_ = l.file.Close() // The lock goes with the process at the latest.
	}
}
