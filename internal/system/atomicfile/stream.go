package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// Stream is WriteSynced for content that need not fit in memory. If fill fails, the file stays as it
// was. A file that exists keeps those of its permissions that perm has too.
func Stream(name string, perm fs.FileMode, fill func(io.Writer) error) error {
	if info, err := os.Stat(name); err == nil {
		perm &= info.Mode().Perm()
	}
	staged, err := stage(name, nil, perm)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(staged.temp, os.O_WRONLY, 0)
	if err != nil {
		return staged.fail(err)
	}
	filled := fill(file)
	if err := file.Close(); err != nil && filled == nil {
		return staged.fail(err)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](filled); ok && pathErr.Path == staged.temp {
		return staged.fail(pathErr)
	}
	if filled != nil {
		staged.Discard()
		return filled
	}
	return staged.CommitSynced()
}
