package worktree

import (
	"context"
	"errors"

	"github.com/envgen/envgen/internal/worktree/change"
)

// Session is an agent's conversation with a person, in which each prompt is a phase.
type Session struct {
	// Key names the open work of this session in this worktree. It may be any text.
	Key string
	// Witness is nil if the host's settings hook no tool events.
	Witness Witness
	// Interactive says that a person is at the keyboard. A switch to a branch that existed is then no work.
	Interactive bool
	// JudgeSettings, if set, is asked about each watched file that has changed. The path starts at the
	// worktree, and a side on which the file is missing is nil. It says whether the file has a host's
	// settings, and whether the change alters envgen's hook or turns hooks off.
	JudgeSettings func(path string, before, after []byte) (isSettings, breaksHook bool)
}

// Witness knows what the agent's tools did, and when.
type Witness interface {
	// Author returns change.Agent, change.Unknown or change.Other.
	Author(change.Event) change.Author
}

// OpenWork is what a session's earlier turns changed, and that has not passed yet.
type OpenWork struct{}

// OpenWorkOf returns the open work of options.Session.
func OpenWorkOf(context.Context, string, Options) (*OpenWork, error) { return &OpenWork{}, nil }

// Files lists the open files.
func (*OpenWork) Files() []change.File { return nil }

// Committed lists the files that a commit between turns has just closed.
func (*OpenWork) Committed() []string { return nil }

// Before returns an open file as it was before the open work. The content is nil if there was no file.
func (*OpenWork) Before(string) (content []byte, isOpen bool, err error) { return nil, false, nil }

// Accept closes all the open work.
func (*OpenWork) Accept() error { return nil }

// LeaveOpen makes the phase's changes the session's open work.
func (*Phase) LeaveOpen(context.Context) error { return nil }

// CloseOpen closes the session's open work.
func (*Phase) CloseOpen() error { return nil }

// EnvFiles returns the absolute paths of the .env files that the snapshot saw.
func (*Phase) EnvFiles() []string { return nil }

// Content returns a digest of the worktree's files.
func Content(context.Context, string, Options) (string, error) { return "", errors.ErrUnsupported }
