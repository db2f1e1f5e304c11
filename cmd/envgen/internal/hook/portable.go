package hook

import "path/filepath"

// Portable rewrites a path as a [Config] takes it, so that the settings serve every clone. A path
// that leaves the checkout becomes absolute.
func Portable(path string) (string, error) {
	at, err := checkoutOf(".")
	if err != nil || path == "" {
		return "", err
	}
	path, err = filepath.Abs(path)
	if relative, noWay := filepath.Rel(at.top, filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))); noWay == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return filepath.ToSlash(path), err
}
