package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"time"
)

// maxLog is the size past which Trim starts a new file.
const maxLog = 2 << 20

// Log is a file in an entry to which many processes append without waiting for each other. Its
// items are lines of JSON, which unlike records can be appended.
type Log[Item any] struct {
	Entry Entry
	Name  string
}

func (l Log[Item]) path() string { return l.Entry.Path(l.Name) }

func (l Log[Item]) olderPath() string { return l.path() + ".old" }

// Written returns when the log last grew. It is zero if there is no log.
func (l Log[Item]) Written() time.Time {
	info, err := os.Stat(l.path())
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Append adds the item that describe returns. It hands describe the time by the file system's clock,
// which lags the system's and is the one that can be compared with the times of files.
func (l Log[Item]) Append(describe func(now time.Time) Item) error {
	if err := l.Entry.Create(); err != nil {
		return err
	}
	file, err := os.OpenFile(l.path(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(appendItem(file, describe), file.Close())
}

func appendItem[Item any](file *os.File, describe func(now time.Time) Item) error {
	// The line break dates the file, and also ends a line that a killed writer left unfinished.
	if _, err := file.WriteString("\n"); err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	line, err := json.Marshal(describe(info.ModTime()))
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return err
}

// Items returns what the log holds, oldest first. It skips a line that is unfinished.
func (l Log[Item]) Items() []Item {
	var items []Item
	for _, path := range []string{l.olderPath(), l.path()} {
		text, _ := os.ReadFile(path) // A log that was never written is empty.
		for line := range bytes.Lines(text) {
			var item Item
			if len(line) > 1 && json.Unmarshal(line, &item) == nil {
				items = append(items, item)
			}
		}
	}
	return items
}

// Trim forgets the older part of a long log, and puts off the entry's expiry.
func (l Log[Item]) Trim() {
	l.Entry.Touch()
	info, err := os.Stat(l.path())
	if err == nil && info.Size() > maxLog {
		_ = os.Rename(l.path(), l.olderPath()) // A log that stays long is only slower to read.
	}
}
