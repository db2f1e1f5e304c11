// Package gogit lets package gates take snapshots where there is no git program:
//
//	phase, err := gates.Begin(ctx, dir, gates.Options{Backend: gogit.Fallback()})
//
// It is a package of its own because it links go-git, which adds megabytes to a program.
package gogit

import (
	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/git/gogit"
)

// ErrUnreadable reports a repository that needs the git program, such as one with SHA-256 ids.
var ErrUnreadable = gogit.ErrUnreadable

// Backend returns the backend that uses go-git, even if git is on PATH.
func Backend() gates.Backend { return gogit.Backend{} }

// Fallback returns the backend that runs git if git is on PATH, and Backend if it is not.
func Fallback() gates.Backend {
	if gitrepo.OnPath() {
		return gitrepo.Program{}
	}
	return Backend()
}
