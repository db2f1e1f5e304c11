package secret

import (
	"bytes"
	"io"
)

// A line is held until it ends, or until it is maxHeld long. Then its last overlap bytes are held
// on, since they may be the beginning of a secret.
const (
	maxHeld = 64 << 10
	overlap = 256
)

// Writer masks a stream, such as the output of a command, in which a secret may be split between
// two writes. It is not safe for concurrent use.
type Writer struct {
	mask *Mask
	to   io.Writer
	held []byte
}

// Writer returns a writer that passes masked lines on. The caller calls Flush at the end.
func (m *Mask) Writer(to io.Writer) *Writer { return &Writer{mask: m, to: to} }

// Write implements io.Writer.
func (w *Writer) Write(data []byte) (int, error) {
	if w.mask.Empty() {
		return w.to.Write(data)
	}
	rest := data
	if end := bytes.LastIndexByte(data, '\n'); end >= 0 {
		w.held = append(w.held, data[:end+1]...)
		rest = data[end+1:]
		if err := w.Flush(); err != nil {
			return 0, err
		}
	}
	w.held = append(w.held, rest...)
	if len(w.held) < maxHeld {
		return len(data), nil
	}
	masked := w.mask.Text(string(w.held))
	cut := max(len(masked)-overlap, 0)
	w.held = append(w.held[:0], masked[cut:]...)
	_, err := io.WriteString(w.to, masked[:cut])
	return len(data), err
}

// Flush passes on the unfinished line, if there is one.
func (w *Writer) Flush() error {
	if len(w.held) == 0 {
		return nil
	}
	_, err := io.WriteString(w.to, w.mask.Text(string(w.held)))
	w.held = w.held[:0]
	return err
}
