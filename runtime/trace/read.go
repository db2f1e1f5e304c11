package trace

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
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

// OK reports whether there are phases and all of them passed. It is false for a damaged trace,
// since the lost row may be the one that said a phase failed.
func (l *Log) OK() bool {
	return len(l.Phases) > 0 && len(l.Damaged) == 0 &&
		!slices.ContainsFunc(l.Phases, func(p *Phase) bool { return !p.OK() })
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

// ReadFile reads the named trace, which others may be appending to.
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
	lines := bufio.NewReader(r)
	for number, more := 1, true; more && len(log.Rows) < maxRows; number++ {
		// A file of another sort is refused before its first line, which may have no end, is read.
		if start, _ := lines.Peek(1); len(log.Rows) == 0 && len(start) > 0 && !bytes.ContainsAny(start, "{ \t\r\n") {
			return nil, ErrNotTrace
		}
		line, err := lines.ReadBytes('\n')
		if more = err == nil; !more && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		var row Row
		err = json.Unmarshal(line, &row)
		switch {
		case row.Version > Version && row.Phase != "":
			return nil, fmt.Errorf("line %d has version %d: %w", number, row.Version, ErrNewerFormat)
		case err == nil && row.Version > 0 && row.Type != "" && row.Phase != "":
			if phases[row.Phase] == nil {
				phases[row.Phase] = &Phase{ID: row.Phase}
				log.Phases = append(log.Phases, phases[row.Phase])
			}
			phases[row.Phase].add(row)
			log.Rows = append(log.Rows, row)
		case isTorn(line):
			log.Torn = append(log.Torn, number)
		case len(log.Rows) == 0:
			return nil, ErrNotTrace
		default:
			log.Damaged = append(log.Damaged, number)
		}
	}
	return log, nil
}

func (p *Phase) add(row Row) {
	p.Rows = append(p.Rows, row)
	if row.Session != "" {
		p.Session = row.Session
	}
	switch row.Type {
	case PhaseStart:
		p.Start, p.End, p.Envelope = row, nil, nil
	case Reply, AgentError:
		p.End = nil
		p.Turns++
		p.Usage = p.Usage.Add(row.Usage)
	case Envelope:
		p.End, p.Envelope = nil, row.Envelope
	case PhaseEnd:
		p.End = &row
	}
}

// isTorn reports whether line is a JSON object that stops short.
func isTorn(line []byte) bool {
	err := json.NewDecoder(bytes.NewReader(line)).Decode(new(json.RawMessage))
	return line[0] == '{' && errors.Is(err, io.ErrUnexpectedEOF)
}
