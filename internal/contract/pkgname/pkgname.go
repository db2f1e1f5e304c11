// Package pkgname names a contract's npm and Python packages, and knows the names that cannot be imported.
package pkgname

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	pythonName   = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
	nameBreakers = strings.NewReplacer("-", "_", ".", "_")
)

// Python returns the name under which a contract is imported: the chosen one, or else the contract's own.
func Python(contract, chosen string) (string, error) {
	name := cmp.Or(chosen, nameBreakers.Replace(strings.ToLower(contract)))
	if !pythonName.MatchString(name) || IsPythonKeyword(name) {
		return "", fmt.Errorf("%q cannot name a Python package; set one in the spec, such as targets: {python: {package: acme_contract}}", name)
	}
	return name, nil
}

// IsPythonKeyword reports whether Python reserves the word everywhere.
func IsPythonKeyword(word string) bool { return slices.Contains(pythonKeywords, word) }

// Warning says why the package of the ts or the python target could not be imported, and what to
// do about it. It is empty for a name that works, and for any other target.
func Warning(target, contract, chosen string) string {
	var name, rival, better string
	switch target {
	case "ts":
		name = cmp.Or(chosen, strings.ToLower(contract))
		if better = name + "-contract"; slices.Contains(nodeModules, name) {
			rival = "one of Node's own modules"
		}
	case "python":
		name, _ = Python(contract, chosen)
		if better = name + "_contract"; slices.Contains(pythonModules, name) {
			rival = "a module of Python's standard library"
		} else if slices.Contains(pythonDependencies, name) {
			rival = "a package that it works with"
		}
	}
	if rival == "" {
		return ""
	}
	return fmt.Sprintf("the %s package %q has the name of %s, so it cannot be imported; set package in the spec, as in targets: {%[1]s: {package: %[4]s}}",
		target, name, rival, better)
}
