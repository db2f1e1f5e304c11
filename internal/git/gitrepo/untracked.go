package gitrepo

import (
	"context"
	"crypto"
	"errors"
	"io"
)

// Untracked is the backend that reads no repository: it tracks nothing and ignores nothing.
type Untracked struct{}

// Open implements Backend.
func (Untracked) Open(context.Context, Location) (Repository, error) { return empty{}, nil }

type empty struct{}

func (empty) Hash() crypto.Hash                                                 { return crypto.SHA256 }
func (empty) Index(context.Context) ([]Entry, error)                            { return nil, nil }
func (empty) Staged(context.Context, string) (map[string]Version, error)        { return nil, nil }
func (empty) Ignored(context.Context, []string) (map[string]bool, error)        { return nil, nil }
func (empty) Filtered(context.Context) (func(string) bool, error)               { return None, nil }
func (empty) Blob(context.Context, string, io.Writer) error                     { return errors.ErrUnsupported }
func (empty) Checkout(context.Context, string, string, io.Writer) error         { return errors.ErrUnsupported }
func (empty) Close() error                                                      { return nil }
func (empty) Head() string                                                      { return "" }
func (empty) Settings(context.Context) (Settings, error)                        { return nil, nil }
func (empty) Branch(context.Context) (string, error)                            { return "", nil }
func (empty) Refs(context.Context) (map[string]string, error)                   { return nil, nil }
func (empty) Resolve(context.Context, string) (string, error)                   { return "", ErrNoRevision }
func (empty) Commits(context.Context, []string, []string) ([]Commit, error)     { return nil, nil }
func (empty) MergeBase(context.Context, string, string) (string, error)         { return "", nil }
func (empty) Compare(context.Context, string, string) (map[string]Delta, error) { return nil, nil }
func (empty) VersionAt(context.Context, string, string) (Version, error)        { return Version{}, nil }
func (empty) HeadLog(context.Context) ([]Move, error)                           { return nil, nil }
func (empty) Stashes(context.Context) ([]Move, error)                           { return nil, nil }
func (empty) AllLogs(context.Context) ([]Move, error)                           { return nil, nil }
