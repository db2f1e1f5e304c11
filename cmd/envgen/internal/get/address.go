package get

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/envgen/envgen/internal/release"
)

// address is where a folder of releases is. One of folder, web and remote is set.
type address struct {
	// recorded is how the lock and the messages spell it. People commit the lock, so it has no password.
	recorded string

	folder string
	web    *url.URL
	// remote is a git repository, and inRemote the folder's slash path in it.
	remote, inRemote string
}

var (
	hasScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+://`)
	// scpLike matches git's user@host:path, and not a drive's letter.
	scpLike = regexp.MustCompile(`^[^/\\]{2,}:`)
)

// parseAddress reads a source whose relative paths start at base, for a lock in dir.
func parseAddress(text, base, dir string) (a address, err error) {
	remote, isGit := strings.CutPrefix(text, "git+")
	switch {
	case isGit:
		return parseRemote(remote, base, dir)
	case !hasScheme.MatchString(text):
		a.folder, a.recorded, err = locate(text, base, dir)
		return a, err
	}
	if a.web, err = parseURL(text); err != nil {
		return a, err
	}
	if a.web.Scheme != "https" && a.web.Scheme != "http" {
		return a, fmt.Errorf("a source is a path, an https:// URL or git+URL#folder, and not %s://", a.web.Scheme)
	}
	if a.web.RawQuery != "" || a.web.Fragment != "" {
		return a, errors.New("the URL of a folder has no ? or #; for a git repository, write git+URL#folder")
	}
	a.web.Path = strings.TrimRight(strings.TrimSuffix(a.web.Path, "/"+release.IndexFile), "/")
	a.recorded = withoutLogin(a.web)
	return a, nil
}

func parseRemote(text, base, dir string) (a address, err error) {
	remote, folder, _ := strings.Cut(text, "#")
	a.remote = remote
	a.inRemote = path.Clean(cmp.Or(strings.Trim(folder, "/"), "."))
	if remote == "" || !fs.ValidPath(a.inRemote) || strings.ContainsAny(folder, "\r\n") {
		return a, errors.New("write a git source as git+URL#folder, with the folder's path from the top of the repository")
	}
	switch {
	case hasScheme.MatchString(remote):
		var parsed *url.URL
		if parsed, err = parseURL(remote); err == nil && parsed.User != nil {
			remote = withoutLogin(parsed)
		}
	case !scpLike.MatchString(remote):
		a.remote, remote, err = locate(remote, base, dir)
	}
	a.recorded = strings.TrimSuffix("git+"+remote+"#"+a.inRemote, "#.")
	return a, err
}

func parseURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("the source is not a URL: %w", errors.Unwrap(err)) // The wrapper would show a password.
	}
	return parsed, checkEncrypted(parsed)
}

// checkEncrypted refuses plain http to another machine. The checksums come the same way as the files,
// so whoever can change the one can change the other.
func checkEncrypted(u *url.URL) error {
	ip, err := netip.ParseAddr(u.Hostname())
	isLoopback := strings.EqualFold(u.Hostname(), "localhost") || err == nil && ip.IsLoopback()
	if u.Scheme == "http" && !isLoopback {
		return fmt.Errorf("plain http is only for this machine; reach %s over https", u.Host)
	}
	return nil
}

// withoutLogin keeps only the user's name of an ssh URL. Over the web, a name alone is often a token.
func withoutLogin(u *url.URL) string {
	public := *u
	public.User = nil
	if u.Scheme == "ssh" && u.User != nil {
		public.User = url.User(u.User.Username())
	}
	return public.String()
}

// locate returns the absolute form of a path that starts at base, and the form for a lock in dir. A
// relative path stays relative, so that the lock works in every checkout.
func locate(name, base, dir string) (absolute, recorded string, err error) {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return name, filepath.ToSlash(filepath.Clean(name)), nil
	}
	if base, err = realPath(base); err != nil {
		return "", "", err
	}
	if dir, err = realPath(dir); err != nil {
		return "", "", err
	}
	absolute = filepath.Join(base, name)
	if recorded, err = filepath.Rel(dir, absolute); err != nil {
		recorded = absolute // It is on another drive.
	}
	return absolute, filepath.ToSlash(recorded), nil
}

func realPath(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}

func (a address) open(ctx context.Context) (*source, error) {
	switch {
	case a.web != nil:
		// The default transport follows HTTPS_PROXY, HTTP_PROXY and NO_PROXY.
		return openWeb(a, &http.Client{Timeout: fileTimeout}), nil
	case a.remote != "":
		return openRemote(ctx, a)
	}
	return openFolder(a.folder)
}
