package state

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/envgen/envgen/internal/system/atomicfile"
)

// heading begins every record. Its number is raised when any record can no longer be read as it was meant.
const heading = "envgen state 3\n"

// ErrOtherFormat reports a record that this version of envgen cannot read.
var ErrOtherFormat = errors.New("another version of envgen wrote it")

// Encode returns a value as a record. Records use gob, because file names need not be UTF-8 and
// JSON would lose them. Gob does not tell an empty slice from nil.
func Encode(value any) ([]byte, error) {
	data := bytes.NewBufferString(heading)
	err := gob.NewEncoder(data).Encode(value)
	return data.Bytes(), err
}

// Decode reads what Encode returned.
func Decode(record []byte, value any) error {
	content, isOurs := bytes.CutPrefix(record, []byte(heading))
	if !isOurs {
		return ErrOtherFormat
	}
	return gob.NewDecoder(bytes.NewReader(content)).Decode(value)
}

// Write replaces a record, and makes the entry if need be. A reader sees the old record or the new.
func (e Entry) Write(name string, value any) error {
	record, err := Encode(value)
	if err != nil {
		return err
	}
	if err := e.Create(); err != nil {
		return err
	}
	return atomicfile.Write(e.Path(name), record, 0o600)
}

// Read reads a record. The error is fs.ErrNotExist if there is none.
func (e Entry) Read(name string, value any) error {
	record, err := os.ReadFile(e.Path(name))
	if err != nil {
		return err
	}
	if err := Decode(record, value); err != nil {
		return fmt.Errorf("read %s: %w", e.Path(name), err)
	}
	return nil
}

// Delete removes a record, if there is one.
func (e Entry) Delete(name string) error {
	err := os.Remove(e.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
