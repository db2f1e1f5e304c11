package agent

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// sandbox returns the flag that sets Codex's sandbox, or nothing if the user has chosen one. The
// flag outranks every setting, so adding it after a stricter one would loosen that.
func (d *codexDriver) sandbox(turn Turn) []string {
	settings := d.flagValues("--config", "-c")
	sets := func(key string) bool {
		return slices.ContainsFunc(settings, func(setting string) bool {
			name, _, _ := strings.Cut(setting, "=")
			return strings.Trim(name, ` "'`) == key
		})
	}
	switch {
	case d.hasFlag("--sandbox", "-s", "--full-auto", "--yolo", "--dangerously-bypass-approvals-and-sandbox"),
		sets("sandbox_mode"), sets("default_permissions"):
		return nil
	case turn.control().ReadOnly:
		return []string{"--sandbox", "read-only"}
	case d.hasFlag("--profile", "-p"), sets("profile"), d.configuredStrictly(turn):
		return nil
	}
	return []string{"--sandbox", "workspace-write"}
}

var (
	tomlTable = regexp.MustCompile(`(?m)^[ \t]*\[`)
	// A permission profile may forbid anything, unless it is the built-in one that forbids nothing.
	strictSetting = regexp.MustCompile(`(?m)^\x{FEFF}?[ \t]*["']?(sandbox_mode["']?\s*=\s*["']read-only|default_permissions["']?\s*=\s*["']([^:]|:read-only))`)
)

// configuredStrictly reports whether the user's or the project's config.toml may allow less than
// writing to the worktree.
func (d *codexDriver) configuredStrictly(turn Turn) bool {
	home := d.getenv(turn, "CODEX_HOME")
	if home == "" {
		home = filepath.Join(d.home(turn), ".codex")
	}
	return slices.ContainsFunc([]string{home, filepath.Join(turn.Dir, ".codex")}, func(folder string) bool {
		config, _ := os.ReadFile(filepath.Join(folder, "config.toml"))
		if table := tomlTable.FindIndex(config); table != nil {
			config = config[:table[0]]
		}
		return strictSetting.Match(config)
	})
}
