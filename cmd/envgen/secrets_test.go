//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/system/environ"
	"github.com/envgen/envgen/internal/testing/effort"
)

const leakySpec = `envgen: 1
contract: leaky
version: 1.0.0
self_report: status == success
retries: {envelope: 1, gates: 1}
test_suites:
  unit: {argv: [sh, tests/suite.sh], baseline: true}
kinds:
  build:
    fields:
      status: enum(success, fail)
      summary: string
      changed_files: string[] = []
    gates:
      - diff_matches_claims
      - no_placeholders
      - tests_pass
      - tests_intact
      - command_passes: {argv: [sh, -c, "sh spill.sh; exit 1"]}
`

// spill prints every secret whole and as pytest shortens it. The padding moves them across the
// places at which envgen cuts a text.
const spill = `. ./.env; . ./web/.env.local
for secret in "$SHOP_API_KEY" "$LOGIN" "$DATABASE_URL" "$STRIPE_SECRET" "$SESSION_TOKEN"; do
  printf "%${PAD}s%s " x "$secret"
  printf '%s...%s ' "$(echo "$secret" | cut -c1-12)" "$(echo "$secret" | cut -c28-)"
done
`

const leakySuite = `echo 1..2; echo "ok 1 - signs in with $SHOP_API_KEY"
echo "not ok 2 - pays"; echo "  ---"; echo "  message: $(sh spill.sh)"; echo "  ..."; sh spill.sh >&2; exit 1
`

// leakyAgent gives a reply that is refused, and then one that the gates fail.
const leakyAgent = `sh spill.sh >&2; echo "# $SHOP_API_KEY" >> tests/suite.sh
echo "raise NotImplementedError('$SHOP_API_KEY')" > pay.py; sh spill.sh; echo
status=success; [ "$ENVGEN_TURN" != 1 ] || status=$LOGIN
echo "{\"status\": \"$status\", \"summary\": \"$(sh spill.sh)\", \"changed_files\": [\"$LOGIN\"]}"
`

// leaks is a worktree in which everything tries to give its secrets away.
type leaks struct {
	*testing.T
	// home holds the worktree, and all that envgen writes.
	home    string
	env     []string
	secrets []string
	printed strings.Builder
}

func TestNoSecretLeaks(t *testing.T) {
	t.Parallel()
	for seed := range uint64(effort.Rounds(8)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			l := newLeaks(t, rand.New(rand.NewPCG(seed, 20)))
			l.runEveryCommand()
			if !strings.Contains(l.printed.String(), "***") {
				t.Fatalf("nothing was masked, so the test shows nothing:\n%.2000s", &l.printed)
			}
			l.search("the output", l.printed.String())
			l.searchFiles()
		})
	}
}

func newLeaks(t *testing.T, random *rand.Rand) *leaks {
	l := &leaks{T: t, home: t.TempDir()}
	for range 5 {
		const alphabet = "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz0123456789"
		secret := "k7"
		for range 38 + random.IntN(40) {
			secret += string(alphabet[random.IntN(len(alphabet))])
		}
		l.secrets = append(l.secrets, secret)
	}
	l.env = append(environ.Clean(os.Environ()),
		"SHOP_API_KEY="+l.secrets[0], "LOGIN="+l.secrets[1], "DATABASE_URL=db://shop:"+l.secrets[2]+"@localhost/shop",
		fmt.Sprint("PAD=", 1+random.IntN(1<<(2+random.IntN(13)))),
		"GIT_CONFIG_GLOBAL="+os.DevNull, "CLAUDE_PROJECT_DIR=", "ENVGEN_HOOK=", "ENVGEN_STATE_DIR=",
		"ENVGEN_CACHE_DIR="+filepath.Join(l.home, "cache"), "GITHUB_STEP_SUMMARY="+filepath.Join(l.home, "summary.md"))
	for name, text := range map[string]string{
		"envgen.yaml":    leakySpec,
		"spill.sh":       spill,
		"agent.sh":       leakyAgent,
		"tests/suite.sh": leakySuite,
		".gitignore":     ".env*\n",
		".env":           "STRIPE_SECRET=\"" + l.secrets[3] + "\"\n",
		"web/.env.local": "export SESSION_TOKEN=" + l.secrets[4] + "\n",
	} {
		path := filepath.Join(l.home, "shop", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	l.exec("", "git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm start")
	return l
}

// exec runs a shell command in the worktree, and returns all that it printed.
func (l *leaks) exec(stdin, script string) string {
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir = filepath.Join(l.home, "shop")
	cmd.Env = l.env
	cmd.Stdin = strings.NewReader(stdin)
	out, _ := cmd.CombinedOutput() // Every verdict here is a failure.
	return string(out)
}

func (l *leaks) runEveryCommand() {
	const reset = "git checkout -q . && git clean -fq"
	envgen := func(stdin, arguments string) { l.printed.WriteString(l.exec(stdin, "envgen "+arguments)) }
	envgen("", `run --secret LOGIN --trace ../trace --json --request "Use $SHOP_API_KEY." --agent exec -- sh agent.sh`)
	l.exec("", reset)
	envgen("", `run --secret LOGIN --trace ../trace --request Go. --agent exec -- sh -c 'sh spill.sh >&2; exit 3'`)

	token := strings.TrimSpace(l.exec("", "envgen snapshot"))
	reply := l.exec("", "sh agent.sh 2>/dev/null")
	envgen(reply, "check --secret LOGIN --github --trace ../trace --since "+token)
	l.exec("", reset)

	hook := func(event map[string]string) {
		event["session_id"] = "s"
		text, _ := json.Marshal(event)
		envgen(string(text), "hook --secret LOGIN --trace ../trace")
	}
	hook(map[string]string{"hook_event_name": "BeforeAgent", "prompt": "Use " + l.secrets[0]})
	l.exec("", "sh agent.sh")
	hook(map[string]string{"hook_event_name": "AfterAgent", "prompt": "Use " + l.secrets[0], "prompt_response": reply})
	hook(map[string]string{"hook_event_name": "Stop", "last_assistant_message": reply})
	envgen("", "report --full --html ../page.html ../trace")
}

func (l *leaks) search(where, text string) {
	for i, secret := range l.secrets {
		for start := 0; start+8 <= len(secret); start++ {
			if at := strings.Index(text, secret[start:start+8]); at >= 0 {
				l.Errorf("%s has a part of secret %d: %q", where, i, text[max(0, at-80):min(len(text), at+80)])
				break
			}
		}
	}
}

// searchFiles reads all that envgen saved. The only secrets allowed there are in private copies of
// the files that hold them.
func (l *leaks) searchFiles() {
	var originals []string
	for _, name := range []string{".env", "web/.env.local", "pay.py", "tests/suite.sh"} {
		text, _ := os.ReadFile(filepath.Join(l.home, "shop", name))
		originals = append(originals, string(text), "")
	}
	withoutCopies := strings.NewReplacer(originals...)
	err := filepath.WalkDir(l.home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := os.ReadFile(path)
		l.search(path, withoutCopies.Replace(string(text)))
		return err
	})
	if err != nil {
		l.Fatal(err)
	}
}
