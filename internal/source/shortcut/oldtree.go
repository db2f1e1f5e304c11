package shortcut

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/envgen/envgen/internal/worktree/change"
)

// oldTree reads the worktree as it was before the change. It reads nothing until a rule has a suspect.
type oldTree struct {
	ctx    context.Context
	set    change.Set
	sorter sorter
	// err says why the files could not be listed.
	err error

	loaded bool
	tests  []*version
	others []string
}

func newOldTree(ctx context.Context, set change.Set, sorter sorter) *oldTree {
	return &oldTree{ctx: ctx, set: set, sorter: sorter}
}

// testFiles returns the old tests with their helpers and data.
func (o *oldTree) testFiles() []*version {
	o.load()
	return o.tests
}

// otherFiles names the files that are not among testFiles.
func (o *oldTree) otherFiles() []string {
	o.load()
	return o.others
}

// maxTestFile is the size of the largest test file that is kept in memory. Larger ones are recorded data.
const maxTestFile = 2 << 20

func (o *oldTree) load() {
	if o.loaded {
		return
	}
	o.loaded = true
	var paths []string
	paths, _, o.err = o.set.Listing(o.ctx)
	for _, file := range o.set.Files() {
		if file.How == change.Deleted {
			paths = append(paths, file.Path)
		}
	}
	tests := make([]*version, len(paths))
	o.each(len(paths), func(i int) bool {
		if o.sorter.holdsTests(paths[i]) {
			tests[i] = &version{path: paths[i]}
			if content := o.read(paths[i]); len(content) <= maxTestFile {
				tests[i].content = content
			}
		}
		return true
	})
	for i, path := range paths {
		if tests[i] == nil {
			o.others = append(o.others, path)
		}
	}
	o.tests = slices.DeleteFunc(tests, func(v *version) bool { return v == nil || v.content == "" })
}

// read returns a file's old text. A file that cannot be read is evidence of nothing, so it has none.
func (o *oldTree) read(path string) string {
	content, _ := readText(o.ctx, o.set.Before, path)
	return content
}

// each calls visit with the numbers below count, on all processors, until one call returns false.
func (o *oldTree) each(count int, visit func(i int) bool) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				if o.ctx.Err() != nil || !visit(i) {
					next.Store(int64(count))
				}
			}
		})
	}
	workers.Wait()
}
