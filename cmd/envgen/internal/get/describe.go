package get

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/diff"
)

// Commands lists what a contract's gates run. Each is "kind: command".
type Commands struct {
	All []string `json:"all"`
	// Added and Removed compare them with those of the version that was pinned before.
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
}

// describe compares the pin with what dir still holds.
func (p *pin) describe(dir string, old *frozen.Lock) *Result {
	current := p.specs[len(p.specs)-1]
	result := &Result{
		Contract: current.Name, Version: current.Version, Changes: []diff.Change{}, Written: []string{}, Removed: []string{},
		Commands: Commands{All: commandsOf(current), Added: []string{}, Removed: []string{}},
	}
	if shape.CompareSeries(shape.Series(p.newest), shape.Series(current.Version)) > 0 {
		result.NewerMajor = p.newest
	}
	if old == nil {
		return result
	}
	result.Previous = old.Version
	before, err := spec.Load(filepath.Join(dir, spec.DefaultName))
	if err != nil {
		return result // The run is about to mend the folder.
	}
	result.Compared = true
	result.Changes = diff.Compare(before, current, diff.Options{Steps: p.stepsFrom(before)}).Changes
	earlier := commandsOf(before)
	result.Commands.Added = without(result.Commands.All, earlier)
	result.Commands.Removed = without(earlier, result.Commands.All)
	return result
}

// stepsFrom returns the migration from a release of the major before the pinned one, which only the
// first release of the pinned major may still have.
func (p *pin) stepsFrom(before *spec.Spec) []*shape.Migration {
	current := p.specs[len(p.specs)-1]
	all := (&release.Folder{Index: release.Index{Versions: p.lock.Releases}}).Series(current)
	if len(all) < 2 || shape.Series(all[len(all)-2][0]) != shape.Series(before.Version) {
		return nil
	}
	opener := p.specs[len(p.specs)-len(all[len(all)-1])]
	era, err := opener.Era(before, opener)
	if err != nil {
		return nil // The steps name something that came after before.
	}
	return era.Steps
}

func commandsOf(s *spec.Spec) []string {
	all := []string{}
	seen := map[string]bool{}
	for _, kind := range s.Kinds {
		for _, gate := range gatespec.Configs(kind) {
			for _, command := range gate.Commands() {
				if text := kind.Name + ": " + commandText(command); !seen[text] {
					seen[text] = true
					all = append(all, text)
				}
			}
		}
	}
	return all
}

// commandText has the variables and the folder too, since they also decide what runs.
func commandText(command gatespec.Command) string {
	text := ""
	for _, name := range slices.Sorted(maps.Keys(command.Env)) {
		text += name + "=" + strconv.Quote(command.Env[name]) + " "
	}
	text += command.String()
	if command.Dir != "" {
		text += " (in " + command.Dir + ")"
	}
	return text
}

func without(all, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(all), func(text string) bool {
		_, found := slices.BinarySearch(others, text)
		return found
	})
}
