package proc

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
)

// markPrefix begins the name of the variable that marks a tracked command and all that inherits its
// environment. The random part is in the name, so that a nested command carries both marks.
const markPrefix = "ENVGEN_PROCESS_"

type ledgerKey struct{}

// Track returns a context under which [Start] records each command in the file at ledger, whose
// folder must exist. If this process is killed, a later one gives the file to [EndSurvivors].
func Track(ctx context.Context, ledger string) context.Context {
	return context.WithValue(ctx, ledgerKey{}, ledger)
}

// identity tells a process from a later one that was given the same id.
type identity struct {
	PID int `json:"pid"`
	// Began is the start time, in the system's own unit.
	Began int64 `json:"began"`
}

// record is a line of a ledger. It replaces any earlier line with the same mark.
type record struct {
	Mark string `json:"mark"`
	// System names the boot and the namespace in which the ids hold.
	System  string   `json:"system"`
	Starter identity `json:"starter"`
	// Leader is the command itself, which leads a session. It is zero before the start and after the end.
	Leader identity `json:"leader,omitzero"`
}

func newRecord() record {
	return record{Mark: markPrefix + rand.Text(), System: systemID(), Starter: identify(os.Getpid())}
}

// appendTo takes os.O_CREATE in flags if the ledger need not exist.
func (r record) appendTo(ledger string, flags int) error {
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(ledger, os.O_WRONLY|os.O_APPEND|flags, 0o600)
	if err != nil {
		return fmt.Errorf("record the process: %w", err)
	}
	// The newline comes first, so that a line which a crash cut short does not spoil this one.
	_, err = file.Write(append([]byte("\n"), line...))
	return errors.Join(err, file.Close())
}

func readLedger(ledger string) ([]record, error) {
	data, err := os.ReadFile(ledger)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	latest := map[string]record{}
	for line := range bytes.Lines(data) {
		var r record
		if json.Unmarshal(line, &r) == nil && strings.HasPrefix(r.Mark, markPrefix) {
			latest[r.Mark] = r
		}
	}
	return slices.Collect(maps.Values(latest)), nil
}

// Survivor is a process that outlived the one which started it.
type Survivor struct {
	PID int
	// Name is the program's name. Its arguments are left out, since they may hold secrets.
	Name string
	// Ended is false if the process still runs. Either it could not be killed, or it was left alone
	// because nothing but a session id, which the system may have reused, ties it to the ledger.
	Ended bool
}

// EndSurvivors ends what is left of the commands in a ledger whose starter has died, and lists it.
// A missing ledger is an empty one.
//
// It ends a process only on proof: the process has a command's mark in its environment, or is the
// command itself by id and start time, or descends from or is in a session led by such a process.
// It finds processes on Linux and macOS. On Windows a job object has already ended them.
func EndSurvivors(ledger string) ([]Survivor, error) {
	records, err := readLedger(ledger)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	return endSurvivors(records), nil
}
