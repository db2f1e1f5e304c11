package spec

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/internal/system/textfile"
)

// FileSystem is where [LoadFrom] reads a spec and the files that it includes and imports. Names are
// the system's own paths, joined to the folder of the spec's path.
type FileSystem interface {
	// ReadFile returns a file's content, or an error that is fs.ErrNotExist if there is no such file.
	ReadFile(name string) ([]byte, error)
	// Glob lists the files below dir whose slash path from there matches the pattern, in which **
	// stands for any number of folders. A folder that does not exist has none.
	Glob(dir, pattern string) ([]string, error)
}

// Disk is the FileSystem that [Load] reads.
type Disk struct{}

// ReadFile reads a file that is no larger than a spec may be.
func (Disk) ReadFile(name string) ([]byte, error) { return textfile.ReadFile(name, maxBytes) }

// Glob follows no link to a folder, as git does not either.
func (Disk) Glob(dir, pattern string) ([]string, error) {
	return doublestar.Glob(os.DirFS(dir), pattern,
		doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
}

// noFiles is the FileSystem of a spec in memory.
type noFiles struct{}

var errInMemory = errors.New("this spec must be whole, since it was not read from a folder")

func (noFiles) ReadFile(string) ([]byte, error)       { return nil, errInMemory }
func (noFiles) Glob(string, string) ([]string, error) { return nil, errInMemory }

// namesFor lists the files that a spec's path may stand for, in the order in which they are tried.
func namesFor(path string) []string {
	if filepath.Base(path) != DefaultName {
		return []string{path}
	}
	stem := path[:len(path)-len(".yaml")]
	return []string{path, stem + ".yml", stem + ".json"}
}

// findSpec reads the first file that a spec's path stands for. If there is none, the error names the path.
func findSpec(path string, read func(name string) ([]byte, error)) (name string, source []byte, err error) {
	var missing error
	for _, name := range namesFor(path) {
		source, err := read(name)
		if !errors.Is(err, fs.ErrNotExist) {
			return name, source, err
		}
		missing = cmp.Or(missing, err)
	}
	return "", nil, missing
}

// pinned is the release that stands in for a spec in a folder that envgen get has filled.
type pinned struct {
	lock, spec string
	source     []byte
}

// findPinned returns nil if no lock stands in for the spec at a path.
func findPinned(files FileSystem, path string) (*pinned, error) {
	if filepath.Base(path) != DefaultName {
		return nil, nil
	}
	dir := filepath.Dir(path)
	name, err := frozen.PinnedSpec(dir, files.ReadFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	source, err := readText(files, name)
	return &pinned{lock: filepath.Join(dir, frozen.LockFile), spec: name, source: source}, err
}
