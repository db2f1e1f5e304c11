package setup

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

func (j *job) readIndex(ctx context.Context) error {
	if !j.Local {
		return nil
	}
	repository, err := j.Git.Open(ctx, j.checkout)
	if err != nil {
		return err
	}
	defer repository.Close()
	j.index, err = repository.Index(ctx)
	return err
}

// isTracked is false for every file unless the setup is Local.
func (j *job) isTracked(name string) bool {
	_, tracked := gitrepo.FindEntry(j.index, name)
	return tracked
}

// ownRule comes before each of setup's lines in the exclude file, so that it never takes out a person's.
const ownRule = "# envgen setup --local"

// readExclude returns the file of ignore rules that only this clone has.
func (j *job) readExclude() (*file, error) {
	path := filepath.Join(j.checkout.CommonDir(), "info", "exclude")
	exclude, err := readAt(path, path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return exclude, nil
}

// planExclude hides from git the files that a Local setup writes. Any other setup shows them again.
func (j *job) planExclude(contract *file, s *settings) (*file, error) {
	exclude, err := j.readExclude()
	if err != nil {
		return nil, err
	}
	if s.other != nil && s.other.deleted {
		show(exclude, s.other.name)
	}
	for _, f := range []*file{contract, s.target} {
		switch {
		case !j.Local:
			show(exclude, f.name)
		case f.changes():
			hide(exclude, f.name)
		}
	}
	return exclude, nil
}

func ruleFor(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^` + ownRule + `\r?\n/` + regexp.QuoteMeta(name) + `\r?$\n?`)
}

func hide(exclude *file, name string) {
	text := string(exclude.after)
	if ruleFor(name).MatchString(text) {
		return
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	exclude.after = []byte(text + ownRule + "\n/" + name + "\n")
}

func show(exclude *file, name string) { exclude.after = ruleFor(name).ReplaceAll(exclude.after, nil) }
