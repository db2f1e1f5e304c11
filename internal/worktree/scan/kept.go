package scan

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// keptSuffix ends the name of every kept file, so that no test runner, linter or bundler takes it for source.
const keptSuffix = ".kept"

// keeper gives out places in the store for copies that outlive the snapshot. They never expire,
// because any of them may hold a person's work.
type keeper struct {
	store Store
	// folder is made when it is first needed.
	folder string
}

// place returns a free name for what was at a path, and makes its folder.
func (k *keeper) place(path string) (string, error) {
	name := filepath.Join(filepath.FromSlash(parent(path)), keptName(base(path)))
	if _, err := lstat(filepath.Join(k.folder, name)); k.folder == "" || !errors.Is(err, fs.ErrNotExist) {
		k.folder = filepath.Join(string(k.store), keptFolder, time.Now().UTC().Format("20060102-150405-")+rand.Text()[:8])
	}
	name = filepath.Join(k.folder, name)
	return name, os.MkdirAll(filepath.Dir(name), 0o700)
}

// keptName adds the suffix, and shortens a name that would then be too long for a file system.
func keptName(name string) string {
	const maxName, hashLength = 255, 8
	if len(name)+len(keptSuffix) > maxName {
		name = strings.ToValidUTF8(name[:maxName-hashLength-len(keptSuffix)], "") + shortHash([]byte(name))[:hashLength]
	}
	return name + keptSuffix
}

// write keeps the content that fill writes, and returns where.
func (k *keeper) write(path string, fill func(io.Writer) error) (string, error) {
	name, err := k.place(path)
	if err != nil {
		return "", err
	}
	return name, createFile(name, 0o600, fill)
}

func createFile(name string, perm fs.FileMode, fill func(io.Writer) error) error {
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if err = errors.Join(fill(out), out.Close()); err != nil {
		_ = os.Remove(name)
	}
	return err
}

// addSuffixes renames the files in a kept folder. A git folder stays as it is, so that git can read it.
func addSuffixes(folder string) {
	entries, _ := os.ReadDir(folder)
	// A name comes after those that it starts with, so going backwards overwrites none.
	for _, entry := range slices.Backward(entries) {
		name := filepath.Join(folder, entry.Name())
		if !entry.IsDir() {
			_ = os.Rename(name, filepath.Join(folder, keptName(entry.Name()))) // Under its old name the file is still kept.
		} else if entry.Name() != ".git" {
			addSuffixes(name)
		}
	}
}

// copyTree copies files, links and folders. FIFOs, sockets and devices hold nothing to copy.
func copyTree(from, to string) error {
	st, err := lstat(from)
	switch {
	case err != nil:
		return err
	case st.Mode.IsDir():
		entries, err := os.ReadDir(from)
		err = errors.Join(err, os.Mkdir(to, 0o700))
		for i := 0; i < len(entries) && err == nil; i++ {
			err = copyTree(filepath.Join(from, entries[i].Name()), filepath.Join(to, entries[i].Name()))
		}
		return err
	case st.Mode&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case !st.hasContent():
		return nil
	}
	in, _, err := openContent(from, st)
	if err != nil {
		return err
	}
	defer in.Close()
	return createFile(to, st.Mode.Perm(), func(out io.Writer) error {
		_, err := io.Copy(out, in)
		return err
	})
}
