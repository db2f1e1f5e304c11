package scan

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/envgen/envgen/internal/system/atomicfile"
)

// writeGob uses gob because file names need not be UTF-8, which JSON would lose.
func writeGob(name string, value any) error {
	var data bytes.Buffer
	if err := errors.Join(gob.NewEncoder(&data).Encode(value), os.MkdirAll(filepath.Dir(name), 0o700)); err != nil {
		return err
	}
	return atomicfile.Write(name, data.Bytes(), 0o600)
}

func (s *Snapshot) write(name string, value any) error {
	if s.inMemory != nil {
		var data bytes.Buffer
		err := gob.NewEncoder(&data).Encode(value)
		s.inMemory.Store(name, data.Bytes())
		return err
	}
	// A snapshot that another process has released must not come back in part.
	if _, err := os.Stat(s.file("")); err != nil {
		return fmt.Errorf("write to snapshot %s: %w", s.Token, err)
	}
	return writeGob(s.file(name), value)
}

func (s *Snapshot) read(name string, value any) error {
	f, err := s.open(name)
	if err != nil {
		return fmt.Errorf("read snapshot %s: %w", s.Token, err)
	}
	defer f.Close()
	if err := gob.NewDecoder(f).Decode(value); err != nil {
		return s.damaged(name, err)
	}
	return nil
}

func (s *Snapshot) damaged(name string, cause error) error {
	return fmt.Errorf("snapshot %s is damaged: %s: %w", s.Token, name, cause)
}

func readGob(name string, value any) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	return gob.NewDecoder(f).Decode(value)
}

func (s *Snapshot) open(name string) (io.ReadCloser, error) {
	if s.inMemory == nil {
		return os.Open(s.file(name))
	}
	data, ok := s.inMemory.Load(name)
	if !ok {
		return nil, fs.ErrNotExist
	}
	return io.NopCloser(bytes.NewReader(data.([]byte))), nil
}

// Pin keeps a record of the caller's with the snapshot. It may be called at any time.
func (s *Snapshot) Pin(name string, data []byte) error { return s.write(pinFile(name), data) }

// Pinned returns what Pin kept under the name. The error is fs.ErrNotExist if it kept nothing.
func (s *Snapshot) Pinned(name string) (data []byte, err error) {
	err = s.read(pinFile(name), &data)
	return data, err
}

func pinFile(name string) string { return "pin-" + shortHash([]byte(name)) }

// shortHash names content in a way that is fit for a file's name.
func shortHash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:16])
}
