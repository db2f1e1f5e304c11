package migrate

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// maxBadLines is how many lines Stream reports before it stops reading.
const maxBadLines = 20

// Stream migrates JSON Lines from src to dst a line at a time, or one document that spans lines,
// and returns how many documents it wrote. Where the contract has "within", a whole command result
// keeps its other keys.
//
// It writes nothing after the first document that fails, but reads on to report more: the error
// then joins an [*Error] for each, up to 20.
func (h *History) Stream(dst io.Writer, src io.Reader, kind string, opts ...Option) (written int, err error) {
	j, err := h.newJob(kind, opts)
	if err != nil {
		return 0, err
	}
	in, out := &documents{src: bufio.NewReaderSize(src, 64<<10)}, bufio.NewWriterSize(dst, 64<<10)
	var failures []error
	for len(failures) < maxBadLines && !in.done {
		// What is ready goes out before a wait for more, so that a live pipe keeps flowing.
		if in.src.Buffered() == 0 {
			if err := out.Flush(); err != nil {
				return written, err
			}
		}
		doc, refusal, err := in.next()
		if err != nil {
			return written, errors.Join(err, out.Flush())
		}
		if doc != nil {
			refusal = j.migrate(j.unwrap(doc))
		}
		switch {
		case refusal != nil:
			refusal.Line = in.line
			failures = append(failures, refusal)
		case doc != nil && failures == nil:
			text := doc.String
			if in.line == 0 {
				text = doc.Indent
			}
			if _, err := out.WriteString(text() + "\n"); err != nil {
				return written, err
			}
			written++
		}
	}
	if err := out.Flush(); err != nil {
		return written, err
	}
	return written, errors.Join(failures...)
}

// unwrap returns the envelope inside a command result, and any other document itself.
func (j *job) unwrap(doc *jsontree.Value) *jsontree.Value {
	var inner *jsontree.Value
	for _, r := range j.routes {
		key := r.start.Within
		if key == "" || len(r.stages) == 0 || !doc.Get(key).Is(jsontree.Object) {
			continue
		}
		for _, object := range r.stages[0].kind.Type.Objects() {
			if object.Field(key) != nil {
				return doc
			}
		}
		if stamp, _ := r.stamp(doc); stamp != "" {
			return doc
		}
		inner = doc.Get(key)
	}
	if inner == nil {
		return doc
	}
	return inner
}

// documents reads JSON Lines, or one document if the first line is only the start of one.
type documents struct {
	src *bufio.Reader
	// line is that of the last document, or 0 if it spanned lines.
	line          int
	started, done bool
}

// next returns neither a document nor a refusal for a blank line.
func (d *documents) next() (*jsontree.Value, *Error, error) {
	text, err := d.readLine()
	if err != nil {
		return nil, nil, err
	}
	if d.line++; d.line == 1 {
		text = strings.TrimPrefix(text, "\ufeff")
	}
	if len(text) > maxBytes {
		d.done = true
		return nil, tooLarge(), nil
	}
	line := strings.TrimRight(text, " \t\r\n")
	if line == "" {
		return nil, nil, nil
	}
	first := !d.started
	d.started = true
	doc, syntax := new(jsontree.Reader).ReadAll(line)
	switch {
	case syntax == nil:
		return doc, nil, nil
	case first && syntax.CutOff && !d.done:
		return d.whole(strings.Repeat("\n", d.line-1) + text)
	}
	_, column := syntax.Position()
	return nil, refuse("syntax", fmt.Sprintf("column %d: %s", column, syntax.Message)), nil
}

func (d *documents) whole(start string) (*jsontree.Value, *Error, error) {
	d.line, d.done = 0, true
	rest, err := io.ReadAll(io.LimitReader(d.src, maxBytes+1))
	switch {
	case err != nil:
		return nil, nil, err
	case len(start)+len(rest) > maxBytes:
		return nil, tooLarge(), nil
	}
	doc, refusal := parse(start + string(rest))
	return doc, refusal, nil
}

// readLine stops early at a line that is past the limit.
func (d *documents) readLine() (string, error) {
	var line strings.Builder
	for {
		part, err := d.src.ReadSlice('\n')
		line.Write(part)
		switch {
		case errors.Is(err, io.EOF):
			d.done = true
			return line.String(), nil
		case errors.Is(err, bufio.ErrBufferFull) && line.Len() <= maxBytes:
		case err == nil, errors.Is(err, bufio.ErrBufferFull):
			return line.String(), nil
		default:
			return "", err
		}
	}
}
