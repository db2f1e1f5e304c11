package loop

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/envgen/envgen/internal/textfile"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/trace"
)

// envelopeFile is the absolute path of a file that stands in for the reply. It is made to be absent
// before each turn, so whatever is there afterwards was put there in that turn. Times could not
// tell so much: a stale file may be touched, and a fresh one written within a tick of the last.
type envelopeFile string

// previous is where a file from before the phase is kept.
func (f envelopeFile) previous() string { return string(f) + ".previous" }

func (f envelopeFile) validate(journal *trace.Writer) error {
	info, err := os.Lstat(string(f))
	if err != nil {
		return nil // Any trouble but its absence shows when it is cleared.
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("the envelope file %s is not a plain file", f)
	}
	if journal != nil {
		if other, err := os.Stat(journal.Path()); err == nil && os.SameFile(info, other) {
			return fmt.Errorf("%s cannot be both the envelope file and the trace", f)
		}
	}
	return nil
}

// clear makes way for a turn. Only before the first can the file be somebody else's.
func (f envelopeFile) clear(first bool) error {
	_, err := os.Lstat(string(f))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = os.MkdirAll(filepath.Dir(string(f)), 0o777)
	case err != nil:
	case !first:
		err = os.Remove(string(f))
	default:
		err = os.Rename(string(f), f.previous())
	}
	if err != nil {
		return fmt.Errorf("make way for the envelope file: %w", err)
	}
	return nil
}

// read returns the file's text, or a refusal to send to the agent.
func (f envelopeFile) read() (string, error) {
	// A link could lead to a stale file, and a FIFO would never end.
	switch info, err := os.Lstat(string(f)); {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s was not written in this turn", f)
	case err == nil && !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a plain file", f)
	}
	text, err := textfile.ReadFile(string(f), envelope.DefaultMaxBytes)
	return string(text), err
}

// instruction ends every message to the agent.
func (f envelopeFile) instruction() string {
	return "In this phase the envelope is read from a file, in place of your reply. The file is removed before each turn, " +
		"so write the whole JSON object to it in this one:\n" + string(f) + "\n"
}
