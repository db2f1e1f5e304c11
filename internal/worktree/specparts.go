package worktree

import (
	"path"
	"slices"

	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/pattern"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// SpecGlob says which new files would become part of a spec. Its patterns start at Dir, which is absolute.
type SpecGlob struct {
	Dir, Pattern string
	Except       []string
}

// partsIn returns as much of a spec's further files as lies in the worktree dir.
func (s PinnedSpec) partsIn(dir string) scan.SpecParts {
	parts := scan.SpecParts{Of: pathsIn(dir, []string{s.Path}), Files: pathsIn(dir, s.Files)}
	for _, glob := range s.Globs {
		resolved, err := disk.Resolve(glob.Dir)
		folder, inside := disk.Relative(dir, resolved)
		if err != nil || !inside {
			continue
		}
		// The slash keeps a folder whose name starts with ! from reading as an exclusion.
		parts.Globs = append(parts.Globs, path.Join("/", folder, glob.Pattern))
		for _, except := range glob.Except {
			parts.Globs = append(parts.Globs, "!"+path.Join("/", folder, except))
		}
	}
	return parts
}

// guardSpecParts watches the files that a spec includes and imports, and protects them if the spec is.
func guardSpecParts(guard scan.Guard, parts scan.SpecParts) scan.Guard {
	var list pattern.List
	for _, glob := range parts.Globs {
		// A folder's name may make no glob. Its files are still listed one by one.
		compiled, _ := pattern.Compile("include", []string{glob}, "")
		list = append(list, compiled...)
	}
	list = append(list, pattern.Literal(parts.Files)...)
	isProtected := func(path string) bool {
		cover, _ := guard.Protection(path)
		return cover != pattern.None
	}
	if len(list) > 0 && slices.ContainsFunc(parts.Of, isProtected) {
		guard.Protected = append(guard.Protected, list)
	}
	// Exclusions give way to the entries behind them.
	guard.Watched = slices.Concat(list, guard.Watched)
	return guard
}
