package trace

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Writer appends to a trace. It is safe for concurrent use, and holds no file open between calls,
// so there is nothing to close.
type Writer struct {
	path string

	mu sync.Mutex
	// size is the file's length after the last append. A shorter file has lost rows.
	size int64
}

// Open returns a writer for the named trace, making the file and its folder if need be. A file
// that holds something else is left alone, with ErrNotTrace.
func Open(name string) (*Writer, error) {
	path, err := filepath.Abs(name)
	if err == nil {
		err = prepare(path)
	}
	if err != nil {
		return nil, describe("open", name, err)
	}
	return &Writer{path: path}, nil
}

func prepare(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	// Prompts and replies quote the code that agents work on, so the file is its owner's alone.
	file, err := lockedfile.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	// Rows are appended in UTF-8, so of the byte order marks only that one may lead the file.
	text := bufio.NewReader(file)
	if mark, _ := text.Peek(3); string(mark) == "\uFEFF" {
		_, _ = text.Discard(len(mark))
	}
	_, err = read(text, 1)
	return err
}

// Path returns the trace's absolute path.
func (w *Writer) Path() string { return w.path }

// Append writes rows with no other writer's in between. It fills in Version, and Time where that is
// zero. A PhaseEnd is on the disk by the time Append returns. It is an error if the file has been
// removed or cut short since the last call.
func (w *Writer) Append(rows ...Row) error {
	var lines []byte
	flush := false
	for _, row := range rows {
		if row.Type == "" || row.Phase == "" {
			return describe("write", w.path, errors.New("a row needs a type and a phase"))
		}
		row.Version = Version
		if row.Time.IsZero() {
			row.Time = time.Now().UTC()
		}
		line, err := row.MarshalJSON()
		if err != nil {
			return describe("write", w.path, err)
		}
		lines = append(append(lines, line...), '\n')
		flush = flush || row.Type == PhaseEnd
	}
	if err := w.write(lines, flush); err != nil {
		return describe("write", w.path, err)
	}
	return nil
}

func (w *Writer) write(lines []byte, flush bool) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	file, err := lockedfile.OpenFile(w.path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer func() {
		if closeErr := file.Close(); err == nil {
			err = closeErr
		}
	}()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		_, err = file.Write(lines)
		return err
	}
	if info.Size() < w.size {
		return errors.New("something has removed rows from it")
	}
	if info.Size() > 0 {
		last := make([]byte, 1)
		if _, err := file.ReadAt(last, info.Size()-1); err != nil {
			return err
		}
		if last[0] != '\n' {
			// A writer was killed in mid-row. Its remains keep a line to themselves.
			lines = append([]byte{'\n'}, lines...)
		}
	}
	if _, err := file.Write(lines); err != nil {
		return err
	}
	w.size = info.Size() + int64(len(lines))
	if flush {
		return file.Sync()
	}
	return nil
}

// describe names the trace once, however the cause spelled its path.
func describe(verb, name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s trace %s: %w", verb, name, err)
}
