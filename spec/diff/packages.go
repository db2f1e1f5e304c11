package diff

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/contract/pkgname"
	"github.com/envgen/envgen/internal/gocode/godir"
	"github.com/envgen/envgen/spec"
)

// comparePackages records the packages that code can no longer import by the name that it uses.
func (c *comparison) comparePackages(specs both[*spec.Spec]) {
	before, after := specs[older], specs[newer]
	if before.Name != after.Name {
		c.record(Change{Sort: NameRemoved}, "The contract is renamed from %s to %s, and with it what is generated.", before.Name, after.Name)
		return
	}
	for _, target := range [][2]string{{"go", "Go"}, {"ts", "npm"}, {"python", "Python"}} {
		old, wasWritten := targetOf(before, target[0])
		now, isWritten := targetOf(after, target[0])
		sort := target[1]
		switch {
		case !wasWritten:
		case !isWritten:
			c.record(Change{Sort: NameRemoved}, "The %s package is no longer among the targets.", sort)
		case old.Name == "go" && folderOf(old) != folderOf(now):
			c.record(Change{Sort: NameRemoved}, "The Go package moves from the folder %s to %s.", folderOf(old), folderOf(now))
		case packageName(after, old) != packageName(after, now):
			c.record(Change{Sort: NameRemoved}, "The %s package is renamed from %s to %s.", sort, packageName(after, old), packageName(after, now))
		}
	}
}

// targetOf returns a target's settings, and whether generate writes it without being asked.
func targetOf(s *spec.Spec, name string) (spec.Target, bool) {
	if i := slices.IndexFunc(s.Targets, func(t spec.Target) bool { return t.Name == name }); i >= 0 {
		return s.Targets[i], true
	}
	return spec.Target{Name: name}, name == "go" && len(s.Targets) == 0
}

func folderOf(target spec.Target) string { return path.Clean(filepath.ToSlash(target.Out)) }

// packageName returns the name that a target's package would have beside the spec s.
func packageName(s *spec.Spec, target spec.Target) string {
	switch target.Name {
	case "go":
		return cmp.Or(target.Package, godir.Read(filepath.Join(filepath.Dir(s.Path), target.Out), s.Name).Name)
	case "python":
		name, _ := pkgname.Python(s.Name, target.Package) // A name that Python refuses is no package on either side.
		return name
	}
	return cmp.Or(target.Package, strings.ToLower(s.Name))
}
