package pkgname

import (
	"regexp"
	"strings"

	"golang.org/x/mod/semver"
)

var (
	versionSyntax  = regexp.MustCompile(`^v?(\d+\.\d+\.\d+)([-+].*)?$`)
	preRelease     = regexp.MustCompile(`^-(?:(a)lpha|(b)eta|(rc))[.-]?(\d+)$`)
	commitsPastTag = regexp.MustCompile(`^-(\d+)-(g[0-9a-f]+.*)$`)
	word           = regexp.MustCompile(`[0-9a-z]+`)
)

// PythonVersion spells a version as PEP 440 has it. It takes a semantic version, what git describe
// prints, or any other text, which then labels version 0.0.0.
func PythonVersion(version string) string {
	parts := versionSyntax.FindStringSubmatch(version)
	if parts == nil {
		return "0.0.0" + localLabel(version)
	}
	release, suffix := parts[1], parts[2]
	if pre := preRelease.FindStringSubmatch(suffix); pre != nil {
		return release + strings.Join(pre[1:], "")
	}
	if past := commitsPastTag.FindStringSubmatch(suffix); past != nil {
		return release + ".post" + past[1] + localLabel(past[2])
	}
	if strings.HasPrefix(suffix, "-") && suffix != "-dirty" {
		release += ".dev0"
	}
	return release + localLabel(suffix)
}

func localLabel(text string) string {
	words := word.FindAllString(strings.ToLower(text), -1)
	if words == nil {
		return ""
	}
	return "+" + strings.Join(words, ".")
}

// NPMVersion is PythonVersion for npm, which takes only semantic versions.
func NPMVersion(version string) string {
	if tag := "v" + strings.TrimPrefix(version, "v"); versionSyntax.MatchString(tag) && semver.IsValid(tag) {
		return semver.Canonical(tag)[1:]
	}
	return strings.Join(append([]string{"0.0.0-dev"}, word.FindAllString(strings.ToLower(version), -1)...), "-")
}
