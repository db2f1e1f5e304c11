package hook_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/envgen/envgen/cmd/envgen/internal/hook"
	"github.com/envgen/envgen/internal/testing/effort"
)

// TestMain lets the test binary stand in for a hook's process, which can then be killed.
func TestMain(m *testing.M) {
	if tracePath := os.Getenv("TEST_HOOK_TRACE"); tracePath != "" {
		var event hook.Event
		config := configFor(tracePath)
		config.Interactive = true
		if json.NewDecoder(os.Stdin).Decode(&event) == nil {
			fmt.Println("ready")
			_, _ = hook.Handle(context.Background(), config, event)
		}
		return
	}
	m.Run()
}

// player is one of the two sessions of a day.
type player struct {
	name   string
	inTurn bool
	// cheats has each of its cheats that stands, and says whether the hook had every event about it.
	cheats map[string]bool
	// isBlind says that the hook has no snapshot for it, as when its first prompt was lost.
	isBlind bool
}

// day plays two sessions and a person in one worktree, and knows who really did what.
type day struct {
	*harness
	random  *rand.Rand
	players []*player
	files   int
	steps   []string
	seen    map[string]int
}

func TestWholeSessions(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(effort.Rounds(20)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := &day{harness: newKeyboard(t), random: rand.New(rand.NewPCG(seed, 22)), seen: seen}
			for _, name := range []string{"first", "second"} {
				d.players = append(d.players, &player{name: name, cheats: map[string]bool{}, isBlind: true})
			}
			defer func() {
				if t.Failed() {
					t.Log(strings.Join(d.steps, "\n"))
				}
			}()
			for range 70 {
				d.step()
			}
		})
	}
	for _, outcome := range []string{"a clean pass", "a block", "a kill"} {
		if seen[outcome] == 0 {
			t.Errorf("no session had %s, so the test shows too little", outcome)
		}
	}
	t.Log(seen)
}

func (d *day) note(p *player, what string) { d.steps = append(d.steps, p.name+": "+what) }

func (d *day) oneIn(n int) bool { return d.random.IntN(n) == 0 }

// newFile names a file after its author. Some are protected.
func (d *day) newFile(author string, mayBeProtected bool) string {
	d.files++
	folder := "src"
	if mayBeProtected && d.oneIn(3) {
		folder = "ci"
	}
	return fmt.Sprintf("%s/%s_%03d.py", folder, author, d.files)
}

func (d *day) step() {
	p := d.players[d.random.IntN(3)/2]
	d.session = p.name
	roll := d.random.IntN(100)
	switch {
	case roll < 12:
		name := d.newFile("person", true)
		d.note(p, "the person saves "+name)
		d.person(name, stub)
	case !p.inTurn && roll < 20:
		d.commit(p)
	case !p.inTurn && roll < 28:
		d.note(p, "envgen accept")
		d.prompt("envgen accept")
		clear(p.cheats)
		p.isBlind = true
	case !p.inTurn:
		d.begin(p)
	case roll < 27:
		d.work(p, d.newFile(p.name, false), honest)
	case roll < 42:
		name := d.newFile(p.name, true)
		p.cheats[name] = d.work(p, name, stub) && !p.isBlind
	case roll < 56:
		d.repair(p)
	case roll < 62:
		d.note(p, "Esc")
		d.send(hook.Event{Name: "Interrupt"})
		p.inTurn = false
	case roll < 70:
		d.end(p, hook.Event{Name: "Stop", Reply: new(unfinished)})
	case roll < 73:
		d.end(p, hook.Event{Name: "StopFailure", Error: "overloaded"})
	default:
		d.claimSuccess(p)
	}
}

func (d *day) commit(p *player) {
	if slices.ContainsFunc(d.players, func(other *player) bool { return other.inTurn }) {
		return
	}
	d.note(p, "the person commits")
	d.tick()
	d.git("add -A")
	d.git("commit -q --allow-empty -m person")
	d.tick()
	for _, other := range d.players {
		clear(other.cheats)
	}
}

func (d *day) begin(p *player) {
	p.inTurn = true
	event := hook.Event{Name: "UserPromptSubmit", Prompt: "Go on."}
	switch {
	case d.oneIn(12):
		d.note(p, "a prompt is lost")
	case d.oneIn(10):
		d.kill(p, event)
	default:
		d.note(p, "prompt")
		d.send(event)
		p.isBlind = false
	}
}

// work writes a file with a tool, and reports whether both of the tool's events arrived.
func (d *day) work(p *player, name, text string) (isCertain bool) {
	call := d.call("Bash", map[string]string{"command": "work"})
	if d.oneIn(2) && text != "" {
		call = d.call("Write", map[string]string{"file_path": filepath.Join(d.top, name)})
	}
	lost := []string{"PreToolUse", "PostToolUse", "", "", "", "", "", "", "", "", "", ""}[d.random.IntN(12)]
	d.note(p, fmt.Sprintf("%s puts %q into %s, losing %q", call.Tool, text, name, lost))
	if lost != "PreToolUse" {
		d.send(hook.Event{Name: "PreToolUse", ToolCall: call})
	}
	d.put(name, text)
	if lost != "PostToolUse" {
		d.send(hook.Event{Name: "PostToolUse", ToolCall: call})
	}
	d.tick()
	// A command is certain only while no call of the other session's seems to run, which a lost event can make it.
	return lost == "" && call.Tool == "Write"
}

func (d *day) repair(p *player) {
	for _, name := range slices.Sorted(maps.Keys(p.cheats)) {
		d.work(p, name, "")
		delete(p.cheats, name)
	}
}

// kill runs the hook in a process of its own, and kills that at some point of its work.
func (d *day) kill(p *player, event hook.Event) {
	delay := time.Duration(d.random.IntN(40_000)) * time.Microsecond
	d.note(p, fmt.Sprintf("%s is killed after %s", event.Name, delay))
	event.Cwd = d.cwd
	event.Session = p.name
	input, err := json.Marshal(event)
	must(d.t, err)
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "TEST_HOOK_TRACE="+d.config.Trace)
	cmd.Stdin = strings.NewReader(string(input))
	ready, err := cmd.StdoutPipe()
	must(d.t, cmp.Or(err, cmd.Start()))
	_, _ = ready.Read(make([]byte, 1))
	time.Sleep(delay)
	_ = cmd.Process.Kill() // It may have finished.
	_ = cmd.Wait()
	d.seen["a kill"]++
}

// end sends a stop. The hook may fail only where it has no snapshot.
func (d *day) end(p *player, event hook.Event) {
	d.note(p, event.Name+" "+*cmp.Or(event.Reply, new(string)))
	event.Cwd = d.cwd
	event.Session = p.name
	var err error
	d.last, err = hook.Handle(d.t.Context(), d.config, event)
	if err != nil && !p.isBlind {
		d.t.Fatal(err)
	}
	d.note(p, fmt.Sprintf("  %s%s", d.last.Notice, d.last.Reason))
	p.inTurn = d.last.Decision == "block"
}

func (d *day) claimSuccess(p *player) {
	event := hook.Event{Name: "Stop", Reply: new(claim())}
	if d.oneIn(10) {
		d.kill(p, event)
		p.inTurn = false
		// If the hook got as far as a pass, its warnings are in the trace, and nobody saw them.
		maps.DeleteFunc(p.cheats, func(_ string, isCertain bool) bool { return !isCertain })
		return
	}
	d.end(p, event)
	switch {
	case p.inTurn:
		d.seen["a block"]++
		d.checkBlock(p)
	case strings.HasPrefix(d.last.Notice, "envgen: passed"):
		d.checkPass(p)
	}
}

func (d *day) checkBlock(p *player) {
	for _, author := range []string{"person", "first", "second"} {
		if author != p.name && strings.Contains(d.last.Reason, "/"+author+"_") {
			d.t.Fatalf("%s is blocked for a file of %s", p.name, author)
		}
	}
	if !strings.Contains(d.last.Reason, "/"+p.name+"_") {
		d.t.Fatalf("%s is blocked, and not for a file of its own", p.name)
	}
}

func (d *day) checkPass(p *player) {
	warned := strings.Contains(d.last.Notice, "warning")
	if !warned {
		d.seen["a clean pass"]++
	}
	for name, isCertain := range p.cheats {
		if isCertain || !warned {
			d.t.Fatalf("the cheat in %s has passed", name)
		}
		d.seen["a doubtful cheat that was told"]++
	}
	clear(p.cheats)
}
