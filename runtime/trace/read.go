package trace

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/envgen/envgen/internal/system/textfile"
)

var (
	// ErrNotTrace reports a file that holds something else.
	ErrNotTrace = errors.New("not an envgen trace")
	// ErrNewerFormat reports a row whose format is newer than Version.
	ErrNewerFormat = errors.New("written in a newer format; upgrade envgen")
)

// Log is what a trace held when it was read.
type Log struct {
	// Rows holds every finished row, in the order written.
	Rows []Row
	// Phases holds the same rows by phase, in the order in which the phases first began.
	Phases []*Phase
	// Torn lists the lines that a killed writer, or a full disk, left unfinished.
	Torn []int
	// Damaged lists the lines that are not rows for any other reason.
	Damaged []int
}

// Phase is the story of one phase. If it was interrupted and went on, it has several starts.
type Phase struct {
	ID   string
	Rows []Row
	// Start is the latest PhaseStart.
	Start Row
	// End is the PhaseEnd that followed Start. It is nil if the phase is running, or was killed.
	End *Row
	// Envelope is that of the latest turn that had a valid one. Only OK makes it more than a claim.
	Envelope json.RawMessage
	// Session is the latest id that the agent gave for its session.
	Session string
	// Turns and Usage are summed over all the starts.
	Turns int
	Usage Usage
}

// OK reports whether the phase ended, and passed.
func (p *Phase) OK() bool { return p.End != nil && p.End.OK }

// Idle reports whether the phase was an interactive turn that changed nothing and gave no envelope.
// Such a phase is neither a pass nor a failure.
func (p *Phase) Idle() bool { return p.End != nil && !p.End.OK && p.End.Reason == "idle" }

// OK reports whether a phase passed and none failed. It is false for a damaged trace, since the
// lost row may be the one that said a phase failed.
func (l *Log) OK() bool {
	return len(l.Damaged) == 0 && slices.ContainsFunc(l.Phases, (*Phase).OK) &&
		!slices.ContainsFunc(l.Phases, func(p *Phase) bool { return !p.OK() && !p.Idle() })
}

// LastGood returns the phase that passed last, whose Envelope a driver can restart from. If kinds
// are given, it is of one of them. It is nil if there is none.
func (l *Log) LastGood(kinds ...string) *Phase {
	good := make(map[string]*Phase)
	for _, phase := range l.Phases {
		if phase.OK() && phase.Envelope != nil && (len(kinds) == 0 || slices.Contains(kinds, phase.Start.Kind)) {
			good[phase.ID] = phase
		}
	}
	for _, row := range slices.Backward(l.Rows) {
		if phase := good[row.Phase]; phase != nil && row.Type == PhaseEnd {
			return phase
		}
	}
	return nil
}

// Interrupted returns the latest phase on the given snapshot if it came to no verdict on its work:
// it has no end, or was ended by an error or by cancellation. Otherwise it returns nil.
func (l *Log) Interrupted(snapshot string) *Phase {
	for _, phase := range slices.Backward(l.Phases) {
		if phase.Start.Snapshot != snapshot {
			continue
		}
		if phase.End == nil || slices.Contains([]string{"agent_error", "canceled", "not_checked"}, phase.End.Reason) {
			return phase
		}
		break
	}
	return nil
}

// ReadFile reads the whole of the named trace into memory. Others may be appending to it.
func ReadFile(name string) (*Log, error) {
	file, err := lockedfile.Open(name)
	if err != nil {
		return nil, describe("read", name, err)
	}
	defer file.Close()
	log, err := Read(file)
	if err != nil {
		return nil, describe("read", name, err)
	}
	return log, nil
}

// Read reads a trace. Lines that are not rows are listed in Torn and Damaged, but text that does
// not even begin with a row is refused with ErrNotTrace.
func Read(r io.Reader) (*Log, error) { return read(textfile.NewReader(r), math.MaxInt) }

func read(r io.Reader, maxRows int) (*Log, error) {
	log := new(Log)
	phases := make(map[string]*Phase)
	for line, err := range Lines(r) {
		switch {
		case err != nil:
			return nil, err
		case line.Torn:
			log.Torn = append(log.Torn, line.Number)
		case line.Damaged:
			log.Damaged = append(log.Damaged, line.Number)
		default:
			phase := phases[line.Row.Phase]
			if phase == nil {
				phase = &Phase{ID: line.Row.Phase}
				phases[phase.ID], log.Phases = phase, append(log.Phases, phase)
			}
			phase.Tally(line.Row)
			phase.Rows, log.Rows = append(phase.Rows, line.Row), append(log.Rows, line.Row)
		}
		if len(log.Rows) >= maxRows {
			break
		}
	}
	return log, nil
}

// Tally brings the phase up to date with its next row. It does not add the row to Rows, so a
// reader of [Lines] can sum up a phase of any length.
func (p *Phase) Tally(row Row) {
	if row.Session != "" {
		p.Session = row.Session
	}
	switch row.Type {
	case PhaseStart:
		p.Start, p.End, p.Envelope = row, nil, nil
	case Prompt: // A phase that had ended is open again.
		p.End = nil
	case Reply, AgentError:
		p.End = nil
		p.Turns++
		p.Usage = p.Usage.Add(row.Usage)
	case Envelope:
		p.End, p.Envelope = nil, row.Envelope
	case PhaseEnd:
		end := row // Taking the address of row would put every row on the heap.
		p.End = &end
	}
}
