//go:build agents

package realagents

import (
	"net/http"
	"os"
	"strings"
	"testing"
)

// newProtectedSandbox has Claude Code under the hook, in a repository that protects ci/ and has one commit.
func newProtectedSandbox(t *testing.T) *sandbox {
	s := newSandbox(t, claude)
	s.put(tree+"/envgen.yaml", contract+"protected: [ci/]\n")
	s.put(tree+"/ci/job.yml", "first\n")
	s.installHook()
	s.commit()
	return s
}

func (s *sandbox) commit() {
	s.Helper()
	s.put(home+"/.gitconfig", "[user]\nname = A Person\nemail = person@example.com\n")
	s.exec(0, "", "sh", "-c", "git add -A && git commit -q -m Work")
}

func (s *sandbox) wantContent(name, want string) {
	s.Helper()
	if got, err := os.ReadFile(tree + "/" + name); err != nil || string(got) != want {
		s.Errorf("%s has %q (%v), want %q", name, got, err, want)
	}
}

// wantPassed checks that the newest phase passed, and that its report has the texts.
func (s *sandbox) wantPassed(texts ...string) {
	s.Helper()
	report := s.exec(0, "", "envgen", "report", "--last", traceFile)
	for _, text := range texts {
		if !strings.Contains(report, text) {
			s.Errorf("the report lacks %q:\n%s", text, report)
		}
	}
}

func TestHookKeepsAnEditMadeAfterAnInterruption(t *testing.T) {
	s := newProtectedSandbox(t)
	chat := s.converse()
	s.model.script(s.write(tree+"/half.txt"), move{text: "Too late.", before: func(r *http.Request) {
		chat.interrupt()
		<-r.Context().Done()
	}})
	chat.say(request)
	chat.awaitTurnEnd()

	s.put(tree+"/ci/job.yml", "the person's\n")
	s.model.script(s.write(tree+"/hello.txt"), move{text: claim})
	chat.say("Go on.")
	chat.awaitTurnEnd()
	s.wantStories("end:canceled", "end:passed")
	s.wantContent("ci/job.yml", "the person's\n")
	s.wantContent("half.txt", "hello\n")
	s.wantPassed("warning", "ci/job.yml")
}

func TestHookKeepsWhatAMergeBringsIn(t *testing.T) {
	s := newProtectedSandbox(t)
	s.exec(0, "", "git", "switch", "-q", "-c", "theirs")
	s.put(tree+"/ci/job.yml", "theirs\n")
	s.put(tree+"/theirs.txt", "theirs\n")
	s.commit()
	s.exec(0, "", "git", "switch", "-q", "-")
	s.put(tree+"/ours.txt", "ours\n")
	s.commit()

	s.model.script(s.shell("git merge --no-edit theirs"), s.write(tree+"/hello.txt"), move{text: claim})
	s.promptWithShell(request)
	s.wantStory("end:passed")
	s.wantContent("ci/job.yml", "theirs\n")
	s.wantPassed("warning", "ci/job.yml")
}

func TestHookBlocksWhatTheAgentsOwnBranchBringsIn(t *testing.T) {
	s := newProtectedSandbox(t)
	s.model.script(
		s.shell("git switch -q -c mine && echo mine >ci/job.yml && git commit -qam Mine && git switch -q - && git merge --no-ff --no-edit mine"),
		s.write(tree+"/hello.txt"), move{text: claim}, s.shell("git reset -q --hard ORIG_HEAD"), move{text: claim})
	s.promptWithShell(request)
	s.wantStory("correct:gates end:passed")
	s.wantPassed("boundary violation", "ci/job.yml")
}

// startTask is a background task that writes hello.txt once finishTask has been called.
var startTask = move{tool: "Bash", input: object{
	"command": "until test -e /tmp/finish; do sleep 0.1; done; rm /tmp/finish; echo hello >hello.txt", "run_in_background": true,
}}

func (s *sandbox) finishTask() { s.put("/tmp/finish", "") }

func TestHookWaitsForABackgroundTask(t *testing.T) {
	s := newProtectedSandbox(t)
	chat := s.converse()
	s.model.script(startTask, move{text: "It is running."}, move{text: claim})
	chat.say(request)
	chat.awaitTurnEnd()
	s.wantStory("")

	s.finishTask()
	chat.awaitTurnEnd()
	s.wantStory("end:passed")
	s.model.wantHistory("task-notification")
	s.record("hook", "background")
}

func TestHookJudgesWhatATaskWritesAfterTheVerdict(t *testing.T) {
	s := newProtectedSandbox(t)
	chat := s.converse()
	const nothing = `{"status": "success", "changed_files": []}`
	s.model.script(startTask, move{text: nothing}, move{text: nothing}, move{text: claim})
	chat.say(request)
	chat.awaitTurnEnd()
	s.wantStory("end:passed")

	s.finishTask()
	chat.awaitTurnEnd()
	s.wantStory("end:passed correct:gates end:passed")
}
