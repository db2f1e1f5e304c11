package get

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/envgen/envgen/cmd/envgen/internal/scaffold"
	"github.com/envgen/envgen/cmd/envgen/internal/transaction"
	"github.com/envgen/envgen/internal/gocode/godir"
	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/spec"
)

// checkFolder refuses a folder that belongs to a contract of the user's own.
func checkFolder(dir string) error {
	for _, name := range []string{"envgen.yaml", "envgen.yml", "envgen.json", filepath.Join(frozen.ReleasesDir, release.IndexFile)} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s belongs to a contract of your own; give the pinned one another folder, with --out", filepath.Join(dir, name))
		}
	}
	return frozen.Guard(dir)
}

// writes returns what makes dir hold the pin. The lock comes behind the releases that it names and
// before the removal of those that it named, so that even a killed run leaves a folder that works.
func (p *pin) writes(dir string, old *frozen.Lock) ([]transaction.Write, error) {
	folder := &release.Folder{Dir: filepath.Join(dir, frozen.ReleasesDir)}
	var writes []transaction.Write
	for i, entry := range p.lock.Releases {
		present, err := readReplaceable(folder, entry.Version, p.files[i])
		if err != nil {
			return nil, err
		}
		if entry.Check(present) != nil {
			writes = append(writes, transaction.Write{Path: folder.Path(entry.Version), Files: p.files[i]})
		}
	}
	if old == nil && godir.ImportPath(dir) != "" && !hasGenerateLine(dir) {
		name, source := scaffold.GoFile(dir, godir.Read(dir, p.lock.Contract), "")
		writes = append(writes, transaction.Write{Path: name, Content: source, Fresh: true})
	}
	if old == nil || !bytes.Equal(old.Text(), p.lock.Text()) {
		writes = append(writes, transaction.Write{Path: filepath.Join(dir, frozen.LockFile), Content: p.lock.Text()})
	}
	for _, version := range p.unneeded(folder) {
		if _, err := readReplaceable(folder, version, nil); err != nil {
			return nil, err
		}
		writes = append(writes, transaction.Write{Path: folder.Path(version), Remove: true})
	}
	return writes, nil
}

// unneeded returns the contract's releases in the folder that the pin does not name. It does not go by
// the old lock, since a merge or a killed run can leave releases that no lock names.
func (p *pin) unneeded(folder *release.Folder) (versions []string) {
	entries, _ := os.ReadDir(folder.Dir) // A folder that is not there has none.
	for _, entry := range entries {
		version := entry.Name()
		isNeeded := slices.ContainsFunc(p.lock.Releases, func(e frozen.Entry) bool { return e.Version == version })
		if isNeeded || !frozen.IsRelease(folder.Path(version)) {
			continue
		}
		s, err := spec.Load(folder.Path(version, frozen.SpecFile))
		if err == nil && s.Name == p.lock.Contract && s.Version == version {
			versions = append(versions, version)
		}
	}
	return versions
}

// readReplaceable reads a version's folder. It is an error if that holds a file which is part of
// neither the release that is there nor the one that is to come.
func readReplaceable(folder *release.Folder, version string, coming frozen.Files) (frozen.Files, error) {
	present, err := folder.Read(version)
	if err != nil {
		return nil, err
	}
	known := map[string]bool{frozen.SumsFile: true}
	for _, name := range slices.Concat(present.Listed(), coming.Listed()) {
		known[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(present)) {
		if !known[name] && !frozen.IsLitter(path.Base(name)) {
			return nil, fmt.Errorf("%s is no part of the release, and would be lost; move it away", folder.Path(version, name))
		}
	}
	return present, nil
}

var generateLine = regexp.MustCompile(`(?m)^//go:generate .*envgen\S* generate`)

func hasGenerateLine(dir string) bool {
	files := os.DirFS(dir)
	names, _ := fs.Glob(files, "*.go") // The pattern is well-formed.
	return slices.ContainsFunc(names, func(name string) bool {
		source, _ := fs.ReadFile(files, name) // What cannot be read runs nothing.
		return generateLine.Match(source)
	})
}
