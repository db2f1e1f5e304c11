package gitrepo

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
)

// FetchFolder checks out one folder of a remote's default branch in the empty folder dir. The folder is
// a slash path, or "." for all. Git takes the person's own settings, and so their credentials.
func FetchFolder(ctx context.Context, remote, folder, dir string) error {
	git := &program{
		dir: dir,
		// The ext transport runs a command, and a remote's address may come from somebody else's lock.
		where: []string{"-c", "protocol.ext.allow=never", "-c", "core.sparseCheckout=true", "-c", "core.sparseCheckoutCone=false"},
		env:   []string{"GIT_TERMINAL_PROMPT=" + cmp.Or(os.Getenv("GIT_TERMINAL_PROMPT"), "1")},
	}
	_, err := git.output(ctx, nil, "clone", "--quiet", "--depth=1", "--filter=blob:none", "--no-checkout", "--no-tags", "--", remote, ".")
	if err != nil {
		return err
	}
	pattern := "/*"
	if folder != "." {
		pattern = "/" + literalPattern.Replace(folder) + "/"
	}
	info := filepath.Join(dir, ".git", "info")
	if err := os.MkdirAll(info, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(info, "sparse-checkout"), []byte(pattern+"\n"), 0o600); err != nil {
		return err
	}
	_, err = git.output(ctx, nil, "read-tree", "-m", "-u", "HEAD")
	return err
}

var literalPattern = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
