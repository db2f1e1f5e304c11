package report

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"math"
	"slices"

	"github.com/envgen/envgen/runtime/trace"
)

// A trace of 1 GB may have a million phases. So the index takes about 50 bytes for each, and has no
// pointers for the collector to follow.

// entry is all that is remembered of a phase.
type entry struct {
	// end is the offset after the phase's last run, and lastRun is that run's place in the runLog.
	end     int64
	lastRun uint32
	// begun and ended are the line numbers of the latest PhaseStart or Prompt, and of the latest PhaseEnd.
	begun, ended uint32
	state        state
	hasEnvelope  bool
	isAcceptance bool
	inSession    bool
}

// latest is the line by which phases are ordered. Sessions share a worktree, and each verdict is about
// all of it, so there the one that came last is the newest, whichever prompt came first.
func (e entry) latest() uint32 {
	if e.inSession {
		return max(e.begun, e.ended)
	}
	return e.begun
}

// phaseKey stands for a phase's id, however long that is.
type phaseKey [12]byte

func (j *Journal) index(ctx context.Context, text io.Reader) error {
	places := make(map[phaseKey]uint32)
	// The run that is being read is from start to end, and belongs to the phase with this id and place.
	var (
		id         string
		place      uint32
		start, end int64
	)
	endRun := func() {
		if end > start {
			j.runs.add(&j.phases[place], start, end)
		}
	}
	for line, err := range trace.Lines(text) {
		switch {
		case err != nil, ctx.Err() != nil:
			return cmp.Or(err, ctx.Err())
		case line.Number >= math.MaxInt32 || len(j.runs) >= math.MaxInt32:
			return errors.New("it has too many lines")
		case line.Torn:
			j.torn.add(line)
			continue
		case line.Damaged:
			j.damaged.add(line)
			continue
		}
		if line.Row.Phase != id || line.Start != end {
			endRun()
			id = line.Row.Phase
			start = line.Start
			sum := sha256.Sum256([]byte(id))
			key := phaseKey(sum[:])
			if _, known := places[key]; !known {
				places[key] = uint32(len(j.phases))
				j.phases = append(j.phases, entry{begun: uint32(line.Number)})
			}
			place = places[key]
		}
		end = line.End
		j.phases[place].add(line)
	}
	endRun()
	return nil
}

func (e *entry) add(line trace.Line) {
	// The trace package decides what a row does to a verdict, so a phase with a stand-in end is asked.
	var untouched trace.Row
	phase := trace.Phase{End: &untouched}
	phase.Tally(line.Row)
	if phase.End != &untouched {
		e.state = stateOf(&phase)
	}
	switch line.Row.Type {
	case trace.PhaseStart:
		e.begun = uint32(line.Number)
		e.hasEnvelope = false
		e.inSession = line.Row.Session != ""
	case trace.Prompt:
		e.begun = uint32(line.Number)
	case trace.Envelope:
		e.hasEnvelope = line.Row.Envelope != nil
	case trace.Acceptance:
		e.isAcceptance = true
	case trace.PhaseEnd:
		e.ended = uint32(line.Number)
	}
}

// runLog locates every run of neighbouring rows that belong to one phase. A run is three varints: how
// far back in the log the phase's run before it is (0 for none), its distance in the trace from the
// end of that run, and its length.
type runLog []byte

func (l *runLog) add(e *entry, start, end int64) {
	var back uint32
	if e.end > 0 {
		back = uint32(len(*l)) - e.lastRun
	}
	e.lastRun = uint32(len(*l))
	for _, n := range []int64{int64(back), start - e.end, end - start} {
		*l = binary.AppendUvarint(*l, uint64(n))
	}
	e.end = end
}

// of yields the start and the end of each of a phase's runs, in order.
func (l runLog) of(e entry) iter.Seq2[int64, int64] {
	return func(yield func(start, end int64) bool) {
		places := []uint32{e.lastRun}
		for at := e.lastRun; l[at] != 0; places = append(places, at) {
			back, _ := binary.Uvarint(l[at:])
			at -= uint32(back)
		}
		var end int64
		for _, at := range slices.Backward(places) {
			_, n := binary.Uvarint(l[at:])
			distance, m := binary.Uvarint(l[int(at)+n:])
			length, _ := binary.Uvarint(l[int(at)+n+m:])
			start := end + int64(distance)
			end = start + int64(length)
			if !yield(start, end) {
				return
			}
		}
	}
}
