package restore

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

	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// keptSuffix ends the name of every kept file, so that no test runner, linter or bundler takes it for source.
const keptSuffix = ".kept"

// keeper gives out places for copies that outlive the snapshot and the worktree. They never expire,
// because any of them may hold a person's work.
type keeper struct {
	state state.Folder
	// folder is made when it is first needed.
	folder string
}

// place returns a free name for what was at a path, and makes its folder.
func (k *keeper) place(path string) (string, error) {
	name := filepath.Join(filepath.FromSlash(slash.Parent(path)), keptName(slash.Base(path)))
	if _, err := disk.Lstat(filepath.Join(k.folder, name)); k.folder == "" || !errors.Is(err, fs.ErrNotExist) {
		if err := k.state.Lasting().Create(); err != nil {
			return "", err
		}
		k.folder = filepath.Join(k.state.Kept(), time.Now().UTC().Format("20060102-150405-")+rand.Text()[:8])
	}
	name = filepath.Join(k.folder, name)
	return name, os.MkdirAll(filepath.Dir(name), 0o700)
}

// keptName adds the suffix, and shortens a name that would then be too long for a file system.
func keptName(name string) string {
	const maxName, hashLength = 255, 8
	if len(name)+len(keptSuffix) > maxName {
		name = strings.ToValidUTF8(name[:maxName-hashLength-len(keptSuffix)], "") + state.Key(name)[:hashLength]
	}
	return name + keptSuffix
}

// write keeps the content that fill writes, and returns where. The copy is on the disk before it gets its name.
func (k *keeper) write(path string, fill func(io.Writer) error) (string, error) {
	name, err := k.place(path)
	if err != nil {
		return "", err
	}
	temp := filepath.Join(filepath.Dir(name), tempName())
	if err := createFile(temp, 0o600, fill); err != nil {
		return "", err
	}
	return name, os.Rename(temp, name)
}

// createFile writes a new file, and waits until it is on the disk.
func createFile(name string, perm fs.FileMode, fill func(io.Writer) error) error {
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	err = errors.Join(fill(out), out.Sync(), out.Close())
	if err != nil {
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
			_ = os.Rename(name, filepath.Join(folder, keptName(entry.Name()))) // Under its old name it is still kept.
		} else if entry.Name() != ".git" {
			addSuffixes(name)
		}
	}
}

// copyTree copies files, links and folders. FIFOs, sockets and devices hold nothing to copy.
func copyTree(from, to string) error {
	stamp, err := disk.Lstat(from)
	switch {
	case err != nil:
		return err
	case stamp.Mode.IsDir():
		entries, err := os.ReadDir(from)
		err = errors.Join(err, os.Mkdir(to, 0o700))
		for i := 0; i < len(entries) && err == nil; i++ {
			err = copyTree(filepath.Join(from, entries[i].Name()), filepath.Join(to, entries[i].Name()))
		}
		return err
	case stamp.IsLink():
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case !stamp.HasContent():
		return nil
	}
	in, _, err := disk.OpenContent(from, stamp)
	if err != nil {
		return err
	}
	defer in.Close()
	return createFile(to, stamp.Mode.Perm(), func(out io.Writer) error {
		_, err := io.Copy(out, in)
		return err
	})
}
