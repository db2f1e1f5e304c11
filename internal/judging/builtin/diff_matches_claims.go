package builtin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/internal/worktree/change"
)

var diffMatchesClaims = gate.Definition{
	Name: "diff_matches_claims", Revision: 1, NeedsChange: true,
	Doc: "changed_files names exactly the files that changed.",
	Options: []gate.Option{
		pathsField("changed_files"),
		{Name: "allow_unchanged", Type: gate.Flag, Doc: "Whether a claimed file passes that merely exists."},
		{Name: "require_change", Type: gate.Flag, Revision: 2, Doc: "Whether the agent must have changed something."},
	},
	Describe: func(c gate.Config, code func(string) string) string {
		text := code(c.Path("field").String()) + " names exactly the files that changed."
		if c.Flag("allow_unchanged") {
			text = code(c.Path("field").String()) + " names every file that changed, and otherwise only files that exist."
		}
		if c.Flag("require_change") {
			text += " At least one file changed."
		}
		return text
	},
	Advice: "Name every file that you added, edited or deleted, and no other. If work that you claimed is missing, do it.",
	Run:    compareClaims,
	Undone: func(in *gate.Input, paths []string) (checks []gate.Check) {
		for _, claim := range in.Claims("field") {
			if path, err := in.Entry(claim); err == nil && slices.Contains(paths, path) {
				checks = append(checks, gate.Fail(path, "claimed, but a gate's command undid the change; if the file is generated, change its source"))
			}
		}
		return checks
	},
}

func compareClaims(_ context.Context, in *gate.Input) ([]gate.Check, error) {
	field := in.Path("field").String()
	var checks []gate.Check
	claimed := map[string]bool{}
	didWork := false
	for _, claim := range in.Claims("field") {
		path, err := in.Entry(claim)
		if err != nil {
			checks = append(checks, gate.Fail(claim, err.Error()))
		} else if !claimed[path] {
			claimed[path] = true
			checks = append(checks, judgeClaim(in, path))
			// What an interrupted turn changed may be the agent's, and the agent says that it is.
			file, changed := in.Change.Find(path)
			didWork = didWork || changed && file.Author == change.Unknown
		}
	}
	for _, file := range in.AgentsWork() {
		if didWork = true; !claimed[file.Path] {
			checks = append(checks, gate.Fail(file.Path, fmt.Sprintf("%s, but not in %s", file.Describe(), field)))
		}
	}
	switch {
	case !didWork && in.Flag("require_change"):
		checks = append(checks, gate.Fail(field, "the agent changed no file, and this phase requires a change"))
	case len(checks) == 0:
		checks = append(checks, gate.Pass(field, "git agrees nothing changed"))
	}
	return checks, nil
}

// byAuthor ends the note on a claimed change that may not be the agent's own.
var byAuthor = map[change.Author]string{
	change.OthersCommits: " by other people's commits",
	change.Unknown:       " before the last prompt, by the agent or a person",
	change.OtherPhase:    " while another phase was running",
}

func judgeClaim(in *gate.Input, path string) gate.Check {
	file, changed := in.Change.Find(path)
	switch {
	case !changed:
	case file.Special:
		return gate.Fail(path, gate.ErrSpecial.Error())
	case file.Author != change.GateCommand:
		return gate.Pass(path, file.Describe()+byAuthor[file.Author])
	}
	how, ignored := in.Change.Ignored(path)
	if how != "" && !changed {
		return gate.Pass(path, fmt.Sprintf("git-ignored, and %s after the snapshot", how))
	}

	note := "claimed, but unchanged since the phase began"
	if changed {
		note = "claimed, but only a gate's own command changed it"
	} else if ignored {
		note = "git-ignored, and not written after the snapshot"
	}
	mayBeUnchanged := in.Flag("allow_unchanged")
	if info, err := in.Root.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 && !mayBeUnchanged {
		return gate.Fail(path, note)
	}
	opened, info, err := in.Open(path)
	if err != nil {
		return gate.Fail(path, "claimed, but no change to it was found, and the path "+asPredicate(err))
	}
	opened.Close()
	switch {
	case info.IsDir():
		return gate.Fail(path, "a folder is no claim for the files in it; name each file")
	case mayBeUnchanged && ignored:
		return gate.Pass(path, "git-ignored and unchanged, but it exists")
	case mayBeUnchanged:
		return gate.Pass(path, "unchanged, but it exists")
	}
	return gate.Fail(path, note)
}

func asPredicate(err error) string {
	if errors.Is(err, gate.ErrOutside) {
		return err.Error()
	}
	return "is " + err.Error()
}
