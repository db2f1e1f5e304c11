//go:build unix

package project

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A page is walked in one shell, from a copy of the checkout. A block that starts with a file's name
// in a comment is written to that file. An sh block must succeed. In a console block, each command
// must print what follows it, where ... stands for anything, and succeed unless it ends in "# exits 1".

func TestREADME(t *testing.T) {
	t.Parallel()
	page := read(t, root, "README.md")
	if spec := read(t, root, "examples/quickstart/envgen.yaml"); !strings.Contains(page, "```yaml\n"+spec+"```") {
		t.Error("the README does not show examples/quickstart/envgen.yaml as it is")
	}
	// The test command is the one that is running.
	page = strings.Replace(page, "\ngo test ./...\n", "\n", 1)
	// The reader tries setup in a repository of their own.
	page = strings.Replace(page, checkedAgentHeading, "```sh\n"+ownRepository+"```\n", 1)
	newReader(t).walk(page)
}

const checkedAgentHeading = "## Have your coding agent checked"

const ownRepository = `mkdir ../shop && cd ../shop && git init -q && go mod init example.com/shop
printf 'package shop\nimport "testing"\nfunc TestNothing(*testing.T) {}\n' > shop_test.go
`

// Each guide starts in an empty folder, with envgen on PATH and a checkout at ../envgen.
func TestGuides(t *testing.T) {
	t.Parallel()
	guides, err := filepath.Glob(root + "/docs/guides/*.md")
	must(t, err)
	for _, guide := range guides {
		t.Run(strings.TrimSuffix(filepath.Base(guide), ".md"), func(t *testing.T) {
			t.Parallel()
			checkout := compiledCheckout(t)
			start := "```sh\ngo -C " + checkout + " install ./cmd/envgen\nmkdir ../work && cd ../work\n```\n"
			newReader(t).walk(start + strings.ReplaceAll(read(t, guide), "=../envgen", "="+checkout))
		})
	}
}

func TestVersionsPage(t *testing.T) {
	t.Parallel()
	newReader(t).walk(strings.Replace(read(t, root, "docs/versions.md"), "go install", "go -C "+compiledCheckout(t)+" install", 1))
}

// compiledCheckout names the real checkout for the shell. Go has compiled it already, and would compile a copy again.
func compiledCheckout(t *testing.T) string {
	path, err := filepath.Abs(root)
	must(t, err)
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

// TestInstall goes on to the README's walk with the binary that the page has installed.
func TestInstall(t *testing.T) {
	if os.Getenv("ENVGEN_TEST_ALL") != "1" {
		t.Skip("this builds envgen several times; ENVGEN_TEST_ALL=1 runs it")
	}
	t.Parallel()
	r := newReader(t)
	// The made-up v0.1.0 must stay out of the real module cache, which serves the dependencies.
	cache := output(t, "go", "env", "GOMODCACHE")
	r.env = append(r.env, "URL=file://"+r.checkout, "GOMODCACHE="+filepath.Join(r.home, "modules"),
		"GOPROXY=file://"+filepath.Join(cache, "cache/download")+","+output(t, "go", "env", "GOPROXY"),
		"GOFLAGS="+output(t, "go", "env", "GOFLAGS")+" -modcacherw -trimpath -buildvcs=auto", "CGO_ENABLED=0") // As make dist builds, so that one compilation serves all.
	r.walk("```sh\ngit init -q && git add -A && git commit -qm start && git tag v0.1.0\n```\n" + read(t, root, "docs/install.md"))

	_, adoption, _ := strings.Cut(read(t, root, "README.md"), "## Write a contract")
	adoption, _, _ = strings.Cut(adoption, "## Depend on a contract")
	adoption = strings.NewReplacer("go tool envgen", "envgen", " -tool "+module+"/cmd/envgen", "").Replace(adoption)
	r.walk("```console\n$ envgen version\nenvgen v0.1.0\n```\n" + adoption + "```sh\ngo mod tidy && go vet ./...\n```\n")
}

// reader is someone who follows the manual on a machine of their own.
type reader struct {
	*testing.T
	home, checkout string
	env            []string
}

func newReader(t *testing.T) *reader {
	if testing.Short() {
		t.Skip("a walk builds envgen")
	}
	home := t.TempDir()
	r := &reader{T: t, home: home, checkout: filepath.Join(home, "envgen")}
	r.env = append(os.Environ(), "GOBIN="+filepath.Join(home, "bin"), "PATH="+filepath.Join(home, "bin")+":"+os.Getenv("PATH"),
		"GIT_CONFIG_GLOBAL="+filepath.Join(home, "gitconfig"), "GIT_CONFIG_NOSYSTEM=1", "MAKEFLAGS=",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	must(t, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (slices.Contains([]string{".git", "bin", "dist", "_try"}, path) || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.IsDir():
			return os.Mkdir(filepath.Join(r.checkout, path), 0o777)
		case !entry.Type().IsRegular() || path == ".git":
			return nil
		}
		return os.WriteFile(filepath.Join(r.checkout, path), []byte(read(t, root, path)), 0o666)
	}))
	return r
}

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	fileComment = regexp.MustCompile(`^(?:#|//) ([\w/.]+\.\w+)(, at the end)?\n`)
)

type step struct{ command, want string }

func stepsOf(page string) (steps []step) {
	for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
		language, text := block[1], block[2]
		if file := fileComment.FindStringSubmatch(text); file != nil {
			redirect := map[bool]string{false: ">", true: ">>"}[file[2] != ""]
			write := fmt.Sprintf("mkdir -p %s && cat %s %s <<'END'\n%sEND", filepath.Dir(file[1]), redirect, file[1], text)
			steps = append(steps, step{write, ""})
			continue
		}
		for line := range strings.Lines(text) {
			switch command, isCommand := strings.CutPrefix(line, "$ "); {
			case language == "sh":
				steps = append(steps, step{strings.TrimSpace(line), "..."})
			case language == "console" && isCommand:
				steps = append(steps, step{strings.TrimSpace(command), ""})
			case language == "console":
				steps[len(steps)-1].want += line
			}
		}
	}
	return steps
}

func (r *reader) walk(page string) {
	const separator = "\x01"
	steps := stepsOf(page)
	var script strings.Builder
	for _, s := range steps {
		status := map[bool]int{true: 1}[strings.HasSuffix(s.command, "# exits 1")]
		fmt.Fprintf(&script, "%s\nstatus=$?; [ $status = %d ] || { echo exit status $status; exit 1; }; printf '%s'\n", s.command, status, separator)
	}
	cmd := exec.CommandContext(r.Context(), "sh", "-c", script.String())
	cmd.Dir, cmd.Env = r.checkout, r.env
	transcript, err := cmd.CombinedOutput()
	printed := strings.Split(string(transcript), separator)
	if last := len(printed) - 1; err != nil || last == 0 {
		r.Fatalf("$ %s\n%s", steps[min(last, len(steps)-1)].command, printed[last])
	}
	for i, s := range steps {
		pattern := strings.NewReplacer("\\.\\.\\.\n", "(?:.*\n)?", `\.\.\.`, ".*").Replace(regexp.QuoteMeta(s.want))
		if !regexp.MustCompile("(?s)^" + pattern + "$").MatchString(printed[i]) {
			r.Errorf("$ %s\n%s\nbut the page shows\n%s", s.command, printed[i], s.want)
		}
	}
}
