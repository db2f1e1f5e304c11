package trace

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
)

// Line is a line of a trace that is not blank.
type Line struct {
	// Number counts from 1.
	Number int
	// Start and End are the offsets of the line's first byte, and of the byte after its line break.
	Start, End int64
	// Row is the line's content, unless the line is torn or damaged.
	Row Row
	// Torn marks a line that a killed writer, or a full disk, left unfinished.
	Torn bool
	// Damaged marks a line that is not a row for any other reason.
	Damaged bool
}

// Lines reads a trace in UTF-8, and holds only one line in memory at a time. An error is the last
// thing that it yields. Text that does not begin with a row is refused with ErrNotTrace.
func Lines(r io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		s := scanner{text: bufio.NewReader(r)}
		for {
			line, err := s.next()
			if errors.Is(err, io.EOF) || !yield(line, err) || err != nil {
				return
			}
		}
	}
}

type scanner struct {
	text   *bufio.Reader
	number int
	offset int64
	sawRow bool
	// long holds a line that is longer than the reader's buffer.
	long bytes.Buffer
}

func (s *scanner) next() (Line, error) {
	for {
		// A file of another sort is refused before its first line, which may have no end, is read.
		if first, _ := s.text.Peek(1); !s.sawRow && len(first) > 0 && !bytes.ContainsAny(first, "{ \t\r\n") {
			return Line{}, ErrNotTrace
		}
		text, err := s.readLine()
		if err != nil {
			return Line{}, err
		}
		line := Line{Number: s.number + 1, Start: s.offset, End: s.offset + int64(len(text))}
		s.number, s.offset = line.Number, line.End
		if text = bytes.TrimSpace(text); len(text) > 0 {
			return s.decode(line, text)
		}
	}
}

// readLine returns bytes that are valid until the next call.
func (s *scanner) readLine() ([]byte, error) {
	text, err := s.text.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		s.long.Reset()
		for s.long.Write(text); errors.Is(err, bufio.ErrBufferFull); s.long.Write(text) {
			text, err = s.text.ReadSlice('\n')
		}
		text = s.long.Bytes()
	}
	if errors.Is(err, io.EOF) && len(text) > 0 {
		err = nil
	}
	return text, err
}

func (s *scanner) decode(line Line, text []byte) (Line, error) {
	var row Row
	err := json.Unmarshal(text, &row)
	switch {
	case row.Version > Version && row.Phase != "":
		return line, fmt.Errorf("line %d has version %d: %w", line.Number, row.Version, ErrNewerFormat)
	case err == nil && row.Version > 0 && row.Type != "" && row.Phase != "":
		line.Row, s.sawRow = row, true
	case isTorn(text):
		line.Torn = true
	case !s.sawRow:
		return line, ErrNotTrace
	default:
		line.Damaged = true
	}
	return line, nil
}

// isTorn reports whether line is a JSON object that stops short.
func isTorn(line []byte) bool {
	err := json.NewDecoder(bytes.NewReader(line)).Decode(new(json.RawMessage))
	return line[0] == '{' && errors.Is(err, io.ErrUnexpectedEOF)
}
