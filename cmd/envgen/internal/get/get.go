// Package get copies a release of another repository's contract into a folder, and pins it there with
// envgen.lock. All is downloaded and checked before anything is written.
package get

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/envgen/envgen/cmd/envgen/internal/transaction"
	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/diff"
)

// Request says what to get.
type Request struct {
	// Source is the owner's folder of releases. If it is empty, the lock in Dir names it.
	Source string
	Dir    string
	// Version is a version or its first numbers. Update asks for the newest of the pinned major.
	Version string
	Update  bool
	// Waiting is called if another run is changing Dir.
	Waiting func()
}

// Result says what a run has done.
type Result struct {
	Contract string `json:"contract"`
	Version  string `json:"version"`
	// Previous is the version that was pinned before, if one was.
	Previous string `json:"previous,omitempty"`
	// NewerMajor is the source's newest release, if that is of a later major.
	NewerMajor string `json:"newer_major,omitempty"`
	// Changes lists what has changed since Previous. Compared is false if that release could not be read.
	Changes  []diff.Change `json:"changes"`
	Compared bool          `json:"-"`
	Commands Commands      `json:"commands"`
	// Written and Removed name files and folders.
	Written []string `json:"written"`
	Removed []string `json:"removed"`
}

// Run carries out a request. After an error, Dir is as it was.
func Run(ctx context.Context, r Request) (*Result, error) {
	if err := checkFolder(r.Dir); err != nil {
		return nil, err
	}
	unlock, err := transaction.Lock(ctx, r.Dir, r.Waiting)
	if err != nil {
		return nil, err
	}
	defer unlock()
	old, err := frozen.ReadLock(r.Dir, os.ReadFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	from, err := r.address(old)
	if err != nil {
		return nil, err
	}
	pin, err := r.download(ctx, from, old)
	if err != nil {
		return nil, err
	}
	result := pin.describe(r.Dir, old)
	writes, err := pin.writes(r.Dir, old)
	if err != nil {
		return nil, err
	}
	for _, w := range writes {
		if w.Remove {
			result.Removed = append(result.Removed, w.Path)
		} else {
			result.Written = append(result.Written, w.Path)
		}
	}
	return result, transaction.Commit(ctx, writes)
}

func (r Request) address(old *frozen.Lock) (address, error) {
	switch {
	case r.Source != "":
		return parseAddress(r.Source, ".", r.Dir)
	case old == nil:
		return address{}, fmt.Errorf("there is no %s; name the folder that has it with --out, or pin a contract with: "+
			"envgen get SOURCE --out DIR", filepath.Join(r.Dir, frozen.LockFile))
	}
	from, err := parseAddress(old.Source, r.Dir, r.Dir)
	from.recorded = old.Source
	return from, err
}

// pin is a version as the source has it.
type pin struct {
	lock frozen.Lock
	// files and specs have an item for each of the lock's releases.
	files []frozen.Files
	specs []*spec.Spec
	// newest is the source's newest release.
	newest string
}

func (r Request) download(ctx context.Context, from address, old *frozen.Lock) (*pin, error) {
	source, err := from.open(ctx)
	if err != nil {
		return nil, err
	}
	defer source.close()
	index, err := source.index(ctx)
	if err != nil {
		return nil, err
	}
	if err := checkUnchanged(index, old, from); err != nil {
		return nil, err
	}
	version, err := r.chooseVersion(index, old)
	if err != nil {
		return nil, err
	}
	p := &pin{newest: newest(index, "")}
	p.lock = frozen.Lock{
		Format: frozen.LockFormat, Source: from.recorded, Contract: index.Contract, Version: version, Releases: index.Needed(version),
	}
	for _, entry := range p.lock.Releases {
		files, err := source.release(ctx, entry)
		if err != nil {
			return nil, err
		}
		s, err := spec.Parse(entry.Version+"/"+frozen.SpecFile, files[frozen.SpecFile])
		if err != nil {
			return nil, fmt.Errorf("this envgen cannot read the spec of release %s, and a newer one may:\n%w", entry.Version, err)
		}
		if s.Name != index.Contract || s.Version != entry.Version {
			return nil, fmt.Errorf("%s lists %s %s, but its spec is that of %s %s", from.recorded, index.Contract, entry.Version, s.Name, s.Version)
		}
		p.files = append(p.files, files)
		p.specs = append(p.specs, s)
	}
	return p, nil
}

// checkUnchanged refuses a source that gives a pinned version other content.
func checkUnchanged(index release.Index, old *frozen.Lock, from address) error {
	if old == nil {
		return nil
	}
	if index.Contract != old.Contract {
		return fmt.Errorf("%s has the contract %q, and the lock pins %q; get it into another folder", from.recorded, index.Contract, old.Contract)
	}
	for _, pinned := range old.Releases {
		differs := func(e frozen.Entry) bool { return e.Version == pinned.Version && e.SHA256 != pinned.SHA256 }
		if slices.ContainsFunc(index.Versions, differs) {
			return fmt.Errorf("%s %s at %s has another checksum than the lock pins, but a release never changes. "+
				"Ask its owner why; to trust the new content, delete %s and get the contract again",
				old.Contract, pinned.Version, from.recorded, frozen.LockFile)
		}
	}
	return nil
}
