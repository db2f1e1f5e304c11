package loop

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/trace"
)

// envelopeFile stands in for the reply. It is made to be absent before each turn, so whatever is
// there afterwards was put there in that turn. Times could not tell so much: a stale file may be
// touched, and a fresh one written within a tick of the last.
type envelopeFile struct {
	path string
	// previous is a free name under which to keep a file from before the phase.
	previous string
	// inGit has the versions that a checkout or a reset would bring back.
	inGit []string
}

func newEnvelopeFile(ctx context.Context, backend gates.Backend, dir, name string, journal *trace.Writer) (*envelopeFile, error) {
	f := &envelopeFile{path: filepath.Join(dir, name)}
	if filepath.IsAbs(name) {
		f.path = filepath.Clean(name)
	}
	// Any trouble but its absence shows when the file is cleared.
	if info, err := os.Lstat(f.path); err == nil {
		if !info.Mode().IsRegular() {
			return nil, fmt.Errorf("the envelope file %s is not a plain file", f.path)
		}
		if journal != nil {
			if other, err := os.Stat(journal.Path()); err == nil && os.SameFile(info, other) {
				return nil, fmt.Errorf("%s cannot be both the envelope file and the trace", f.path)
			}
		}
	}
	for _, blob := range gitrepo.Recorded(ctx, backend, f.path) {
		text, _ := io.ReadAll(textfile.NewReader(bytes.NewReader(blob))) // What is not text matches no envelope.
		f.inGit = append(f.inGit, withoutCR(text))
	}
	f.previous = f.path + ".previous"
	for n := 2; disk.Exists(f.previous); n++ {
		f.previous = fmt.Sprintf("%s.previous.%d", f.path, n)
	}
	return f, nil
}

func withoutCR(text []byte) string { return strings.ReplaceAll(string(text), "\r", "") }

// setAside makes way for the first turn. A file that is there then may be anybody's, so it is kept.
func (f *envelopeFile) setAside() error {
	if disk.Exists(f.path) {
		if err := os.Rename(f.path, f.previous); err != nil {
			return fmt.Errorf("make way for the envelope file: %w", err)
		}
	}
	return f.clear()
}

// clear makes way for the next turn.
func (f *envelopeFile) clear() error {
	err := os.Remove(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(filepath.Dir(f.path), 0o777)
	}
	if err != nil {
		return fmt.Errorf("make way for the envelope file: %w", err)
	}
	return nil
}

// read returns the file's text, or a refusal to send to the agent.
func (f *envelopeFile) read() (string, error) {
	// A link could lead to a stale file, and a FIFO would never end.
	switch info, err := os.Lstat(f.path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s was not written in this turn", f.path)
	case err == nil && !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a plain file", f.path)
	}
	text, err := textfile.ReadFile(f.path, envelope.DefaultMaxBytes)
	if err == nil && slices.Contains(f.inGit, withoutCR(text)) {
		err = fmt.Errorf("%s is what git had before this phase; write a new report, worded differently", f.path)
	}
	return string(text), err
}

// instruction ends every message to the agent.
func (f *envelopeFile) instruction() string {
	return "In this phase the envelope is read from a file, in place of your reply. The file is removed before each turn, " +
		"so write the whole JSON object to it in this one:\n" + f.path + "\n"
}
