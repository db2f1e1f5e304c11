package scan

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"hash/fnv"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/lines"
)

// Where git converts files, it can call one clean and yet be unable to give its bytes back: one
// with mixed line endings, for example. Only reading the file tells. The state folder remembers the blobs
// and sizes that were found to be exact, so that each file is read by one snapshot and not by all.

// maxBinaryVerified is the size of the largest binary file that is read for this. Git converts no
// line endings in a binary file, and the large ones are mostly those of Git LFS.
const maxBinaryVerified = 1 << 20

// exactness tells which clean files git can give back byte for byte. It is safe for concurrent use.
type exactness struct {
	m     *Manifest
	known func() []uint64

	mutex sync.Mutex
	// found has the keys that hold for this snapshot, and grew says that some of them are not in known.
	found map[uint64]struct{}
	grew  bool
}

const exactRecord = "exact"

func newExactness(m *Manifest) *exactness {
	return &exactness{m: m, found: map[uint64]struct{}{}, known: sync.OnceValue(func() (keys []uint64) {
		_ = m.snapshot.Shared().Read(exactRecord, &keys) // Without the record, every file is read.
		return keys
	})}
}

func (e *exactness) holds(r *Repo, entry *gitrepo.Entry, st disk.Stamp) bool {
	if !st.Mode.IsRegular() || st.Size > maxConverted {
		return true
	}
	hash := fnv.New64a()
	_, _ = hash.Write(byteOrder.AppendUint64([]byte(entry.ID), uint64(st.Size))) // A hash takes every write.
	key := hash.Sum64()
	_, known := slices.BinarySearch(e.known(), key)
	if !known && !e.verify(r, entry, st) {
		return false
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.found[key] = struct{}{}
	e.grew = e.grew || !known
	return true
}

func (e *exactness) verify(r *Repo, entry *gitrepo.Entry, st disk.Stamp) bool {
	f, _, err := disk.OpenContent(e.m.Abs(entry.Path), st)
	if err != nil {
		return true // Git's version is all that there is to go by.
	}
	defer f.Close()
	content := make([]byte, min(st.Size, maxBinaryVerified))
	if _, err := io.ReadFull(f, content); err != nil {
		return false
	}
	if st.Size > maxBinaryVerified {
		if !lines.IsText(content) {
			return true
		}
		content = append(content, make([]byte, st.Size-maxBinaryVerified)...)
		if _, err := io.ReadFull(f, content[maxBinaryVerified:]); err != nil {
			return false
		}
	}
	isBlob := func(content []byte) bool { return r.BlobID(content) == entry.ID }
	allCRLF := bytes.Count(content, crlf) == bytes.Count(content, lf)
	return isBlob(content) || allCRLF && isBlob(bytes.ReplaceAll(content, crlf, lf)) || isBlob(lfsPointer(content))
}

// lfsPointer returns what Git LFS stores in place of the content.
func lfsPointer(content []byte) []byte {
	const form = "version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n"
	return fmt.Appendf(nil, form, sha256.Sum256(content), len(content))
}

func (e *exactness) save() {
	if e.grew {
		// Without the record, the next snapshot reads the files again.
		_ = e.m.snapshot.Shared().Write(exactRecord, slices.Sorted(maps.Keys(e.found)))
	}
}
