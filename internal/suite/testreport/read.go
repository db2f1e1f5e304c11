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
	in := bufio.NewReaderSize(textfile.NewReader(stream), maxLine)
	events, points := newGoReader(r), &tapReader{report: r}
	sawXML, continued := false, false
	for {
		if !points.inBlock && skipNoise(in) {
			continued = false
		}
		line, err := peekLine(in)
		if len(line) == 0 {
			if !errors.Is(err, io.EOF) {
				return err
			}
			break
		}
		if start := xmlStart(line); start >= 0 && !points.inBlock && !isEvent(line) {
			_, _ = in.Discard(start) // These bytes were peeked, so they are there.
			if err := readJUnit(r, in); err != nil {
				return err
			}
			sawXML, continued = true, false
			continue
		}
		switch {
		case isEvent(line) && !points.inBlock:
			err = events.read(line)
		case !continued:
			err = points.read(line)
		default:
			err = nil
		}
		if err != nil {
			return err
		}
		continued = line[len(line)-1] != '\n'
		_, _ = in.Discard(len(line))
	}
	sawOther := sawXML || events.seen
	if err := cmp.Or(events.finish(), points.finish(sawOther)); err != nil {
		return err
	}
	if !sawOther && !points.seen {
		return ErrNoReport
	}
	return nil
}

// skipNoise consumes the buffered lines up to the first that may be part of a report, and reports whether
// there were any. It makes a flood of short lines several times cheaper.
func skipNoise(in *bufio.Reader) bool {
	data, _ := in.Peek(in.Buffered()) // Buffered bytes can always be peeked.
	end, indenting := 0, true
	for i, c := range data {
		if c == '<' || c == '{' || indenting && startsTAP(c) {
			break
		}
		if indenting = indenting && c == ' '; c == '\n' {
			end, indenting = i+1, true
		}
	}
	_, _ = in.Discard(end)
	return end > 0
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
	if lead := bytes.TrimSpace(before); len(lead) == 0 || bytes.HasSuffix(lead, []byte("?>")) || bytes.HasSuffix(lead, []byte("-->")) {
		return start
	}
	if bytes.ContainsAny(before[start-1:], " \t\"'`(") || bytes.HasPrefix(bytes.TrimSpace(before), []byte("#")) {
		return -1
	}
	return start
}
