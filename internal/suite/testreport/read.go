package testreport

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"

	"github.com/envgen/envgen/internal/system/textfile"
)

// maxLine is the longest line of go test -json or TAP that is read whole. XML has no such limit.
const maxLine = 256 << 10

// Read adds every report that it finds in a stream. After an error, the tests read so far are there.
func (r *Report) Read(stream io.Reader) error {
	s := &streamReader{
		report:   r,
		in:       bufio.NewReaderSize(textfile.NewReader(stream), maxLine),
		events:   newGoReader(r),
		points:   tapReader{report: r},
		cargo:    cargoReader{report: r},
		unittest: unittestReader{report: r},
	}
	for {
		s.skipNoise()
		line, err := peekLine(s.in)
		switch {
		case len(line) > 0:
			err = s.consume(line)
		case errors.Is(err, io.EOF):
			return s.finish()
		}
		if err != nil {
			return err
		}
	}
}

// streamReader hands each part of a stream to the reader of its format.
type streamReader struct {
	report   *Report
	in       *bufio.Reader
	events   *goReader
	points   tapReader
	cargo    cargoReader
	unittest unittestReader
	sawXML   bool
	// continued says that the next bytes are the rest of a line that was too long.
	continued bool
}

// consume takes a line that was peeked, or the whole XML document that begins in it.
func (s *streamReader) consume(line []byte) error {
	// What a test prints may look like any format.
	isQuoted := s.points.inBlock || s.cargo.isReading() || s.unittest.inBlock
	isEvent := !isQuoted && IsGoEvent(line)
	if start := xmlStart(line); start >= 0 && !isQuoted && !isEvent {
		_, _ = s.in.Discard(start) // These bytes were peeked, so they are there.
		s.sawXML = true
		s.continued = false
		return readJUnit(s.report, s.in)
	}
	var err error
	switch {
	case isEvent:
		err = s.events.read(line)
	case !s.continued:
		err = s.readText(line)
	}
	s.continued = line[len(line)-1] != '\n'
	_, _ = s.in.Discard(len(line))
	return err
}

// readText offers a line to the formats that are plain text.
func (s *streamReader) readText(raw []byte) error {
	if !s.wantsEveryLine() && !mayBeReport(raw) {
		return nil
	}
	if s.points.inBlock {
		return s.points.read(raw)
	}
	line := plainLine(raw)
	if s.cargo.isReading() {
		return s.cargo.read(line)
	}
	if s.unittest.inBlock {
		return s.unittest.read(line)
	}
	return cmp.Or(s.cargo.read(line), s.unittest.read(line), s.points.read(raw))
}

func (s *streamReader) finish() error {
	unfinished := s.cargo.finish()
	sawOther := s.sawXML || s.events.seen || s.cargo.seen || s.unittest.seen
	unfinished = cmp.Or(unfinished, s.events.finish(), s.points.finish(sawOther || s.unittest.certain))
	unfinished = cmp.Or(unfinished, s.unittest.finish(s.sawXML || s.events.seen || s.points.seen))
	if unfinished == nil && !sawOther && !s.points.seen {
		return ErrNoReport
	}
	return unfinished
}

func (s *streamReader) wantsEveryLine() bool {
	return s.points.inBlock || s.points.afterPoint || s.points.inMessage || s.cargo.run != nil || s.unittest.isReading()
}

// mayBeReport reports whether a line can matter while no reader is in the middle of something.
func mayBeReport(line []byte) bool {
	for i, c := range line {
		if c != ' ' {
			return startsTAP(c) || startsCargo(c) || startsUnittest(c) || hasMark(line[i:])
		}
	}
	return false
}

// hasMark looks for the start of XML, of JSON, of unittest's class, or of a color.
func hasMark(line []byte) bool {
	for _, c := range line {
		if c == '<' || c == '{' || c == '(' || c == '\x1b' {
			return true
		}
	}
	return false
}

// skipNoise consumes the buffered lines up to the first that may be part of a report. It makes a
// flood of short lines several times cheaper.
func (s *streamReader) skipNoise() {
	if s.wantsEveryLine() {
		return
	}
	data, _ := s.in.Peek(s.in.Buffered()) // Buffered bytes can always be peeked.
	skipped := 0
	for i, c := range data {
		if c != '\n' {
			continue
		}
		if mayBeReport(data[skipped:i]) {
			break
		}
		skipped = i + 1
	}
	_, _ = s.in.Discard(skipped)
	s.continued = s.continued && skipped == 0
}

// peekLine returns the next line with its ending, or as much of it as fits, and consumes nothing.
func peekLine(in *bufio.Reader) ([]byte, error) {
	for searched := 0; ; {
		data, err := in.Peek(max(in.Buffered(), searched+1))
		if end := bytes.IndexByte(data[searched:], '\n'); end >= 0 {
			return data[:searched+end+1], nil
		}
		if err != nil || len(data) == maxLine {
			return data, err
		}
		searched = len(data)
	}
}

// xmlStart finds where a JUnit document begins in a line, or returns -1. The tag may follow progress
// dots or an XML declaration, but as a word of a sentence it is only being talked about.
func xmlStart(line []byte) int {
	const tag = "<testsuite"
	start := bytes.Index(line, []byte(tag))
	if start < 0 {
		return -1
	}
	after := bytes.TrimPrefix(line[start+len(tag):], []byte("s"))
	if len(after) > 0 && !bytes.ContainsAny(after[:1], " \t\r\n>/") {
		return -1
	}
	before := line[:start]
	lead := bytes.TrimSpace(before)
	if len(lead) == 0 || bytes.HasSuffix(lead, []byte("?>")) || bytes.HasSuffix(lead, []byte("-->")) {
		return start
	}
	if bytes.ContainsAny(before[start-1:], " \t\"'`(") || bytes.HasPrefix(lead, []byte("#")) {
		return -1
	}
	return start
}
