package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/runtime/trace"
)

// maxListedLines is how many torn lines, and how many damaged ones, are known by their numbers.
const maxListedLines = 1000

// Journal is an open trace. It remembers where each phase's rows are and how the phase ended, and
// reads the rows again when they are shown. So its memory does not grow with the rows' text.
type Journal struct {
	file *os.File
	// spooled says that file is a temporary copy, which Close removes.
	spooled bool
	// phases are in the order in which they first began.
	phases        []entry
	runs          runLog
	torn, damaged lineSet
	// stale says that the worktree has changed since the verdict.
	stale bool
	// acceptedSince says that KeepLast has dropped a later acceptance.
	acceptedSince bool
}

// lineSet counts lines that are not rows.
type lineSet struct {
	numbers []int
	count   int
	// last is the number of the last such line.
	last int
}

func (s *lineSet) add(line trace.Line) {
	s.count++
	s.last = line.Number
	if len(s.numbers) < maxListedLines {
		s.numbers = append(s.numbers, line.Number)
	}
}

// Open reads through the named trace once. Rows that others append later are not part of it.
func Open(ctx context.Context, name string) (*Journal, error) {
	j := new(Journal)
	err := j.open(ctx, name)
	if err == nil {
		return j, nil
	}
	j.Close()
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == name {
		err = pathErr.Err
	}
	return nil, fmt.Errorf("read trace %s: %w", name, err)
}

func (j *Journal) open(ctx context.Context, name string) (err error) {
	if j.file, err = os.Open(name); err != nil {
		return err
	}
	info, err := j.file.Stat()
	if err != nil {
		return err
	}
	first := make([]byte, 1)
	if n, _ := j.file.ReadAt(first, 0); info.Mode().IsRegular() && (n == 0 || first[0] < utf8.RuneSelf) {
		size, err := settledSize(name)
		if err != nil {
			return err
		}
		return j.index(ctx, io.NewSectionReader(j.file, 0, size))
	}
	// A pipe cannot be read twice, and text behind a byte order mark changes its offsets as it is decoded.
	source := j.file
	defer source.Close()
	if j.file, err = os.CreateTemp("", "envgen-trace-"); err != nil {
		return err
	}
	j.spooled = true
	return j.index(ctx, io.TeeReader(textfile.NewReader(source), j.file))
}

// settledSize returns a length at which no writer is in mid-row. The lock is dropped at once, since
// a report that waits in a pager must not hold up a running agent's hook.
func settledSize(name string) (int64, error) {
	file, err := lockedfile.Open(name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.Seek(0, io.SeekEnd)
}

// Close releases the trace.
func (j *Journal) Close() {
	_ = j.file.Close()
	if j.spooled {
		_ = os.Remove(j.file.Name())
	}
}

// read calls visit with each of a phase's rows.
func (j *Journal) read(ctx context.Context, e entry, visit func(trace.Row)) error {
	for start, end := range j.runs.of(e) {
		if err := j.readRun(ctx, start, end, visit); err != nil {
			return err
		}
	}
	return nil
}

func (j *Journal) readRun(ctx context.Context, start, end int64, visit func(trace.Row)) error {
	var got int64
	for line, err := range trace.Lines(io.NewSectionReader(j.file, start, end-start)) {
		if err != nil || line.Torn || line.Damaged {
			return fmt.Errorf("read trace %s: %w", j.file.Name(), cmp.Or(err, errRewritten))
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		got = line.End
		visit(line.Row)
	}
	if got != end-start {
		return fmt.Errorf("read trace %s: %w", j.file.Name(), errRewritten)
	}
	return nil
}

var errRewritten = errors.New("it was rewritten while it was being read")

// KeepLast drops all but the newest phase, not counting idle ones. Damage from before that
// phase is dropped too, because it cannot hide a later verdict.
func (j *Journal) KeepLast() {
	var last *entry
	for i, e := range j.phases {
		if e.state != stateIdle && (last == nil || e.latest() > last.latest()) {
			last = &j.phases[i]
		}
	}
	if last == nil {
		j.phases = j.phases[max(len(j.phases)-1, 0):]
		return
	}
	j.acceptedSince = slices.ContainsFunc(j.phases, func(e entry) bool { return e.isAcceptance && e.begun > last.latest() })
	j.phases = []entry{*last}
	for _, lines := range []*lineSet{&j.torn, &j.damaged} {
		if lines.last < int(last.begun) {
			*lines = lineSet{}
		}
	}
}

// HoldToWorktree marks the verdict that KeepLast has kept as stale if the worktree is no longer as
// it was judged. contentOf returns the digest of a worktree as it is now.
func (j *Journal) HoldToWorktree(ctx context.Context, contentOf func(dir string) (string, error)) error {
	if len(j.phases) != 1 || j.phases[0].state == stateIdle {
		return nil
	}
	phase, err := j.view(ctx, j.phases[0])
	if err != nil || phase.End == nil || phase.End.Content == "" {
		return err
	}
	content, err := contentOf(phase.Start.Dir)
	if err != nil {
		return fmt.Errorf("compare the worktree with the verdict: %w", err)
	}
	j.stale = content != phase.End.Content
	return nil
}

// OK reports whether a phase passed, none failed, no line is damaged and the verdict is not stale.
func (j *Journal) OK() bool {
	counts := countStates(j.phases)
	return counts[statePassed] > 0 && counts[stateFailed] == 0 && j.damaged.count == 0 && !j.stale
}

// lastGood returns the phase that passed last with an envelope, or nil.
func (j *Journal) lastGood() (last *entry) {
	for i, e := range j.phases {
		if e.state == statePassed && e.hasEnvelope && (last == nil || e.ended > last.ended) {
			last = &j.phases[i]
		}
	}
	return last
}
