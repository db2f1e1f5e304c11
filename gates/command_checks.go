package gates

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/envgen/envgen/internal/command"
	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/system/proc"
	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// maxChecksBytes bounds what the program may print.
const maxChecksBytes = 16 << 20

// commandChecks tells the spec's program of the envelope and the change, and returns the checks that it prints.
func commandChecks(ctx context.Context, tree *Worktree, _ *envelope.Document) ([]Check, error) {
	program := tree.config.Command()
	checks, err := checkNamedFiles(ctx, tree, program)
	if err != nil || slices.ContainsFunc(checks, isFailed) {
		return checks, err
	}
	start := time.Now()
	unknown := tree.workOf(change.Unknown)
	printed, _, err := askProgram(ctx, tree, slices.Concat(tree.agentsWork(), unknown), program.Limit())
	if err != nil {
		return nil, err
	}
	for i, check := range printed {
		// The program's own failure is named by its command, whose words are no findings.
		if check.OK || check.Item == program.String() {
			continue
		}
		if cause, isForeign := tree.foreignCause(check.Item, program.Dir); isForeign {
			printed[i] = excuse(check, describeCause(cause))
		}
	}
	if len(unknown) > 0 && slices.ContainsFunc(printed, isFailed) {
		err = excuseUnknown(ctx, tree, printed, program.Limit()-time.Since(start))
	}
	return append(checks, printed...), err
}

func isFailed(check Check) bool { return !check.OK }

// excuseUnknown asks the program again, about the agent's own changes alone. A check that no longer
// fails becomes a warning.
func excuseUnknown(ctx context.Context, tree *Worktree, checks []Check, limit time.Duration) error {
	again, answered, err := askProgram(ctx, tree, tree.agentsWork(), limit)
	if err != nil || !answered {
		return err
	}
	stillFails := map[string]bool{}
	for _, check := range again {
		stillFails[check.Item] = stillFails[check.Item] || !check.OK
	}
	for i, check := range checks {
		if !check.OK && !stillFails[check.Item] {
			checks[i] = excuse(check, "this fails only with changes that may not be the agent's")
		}
	}
	return nil
}

// askProgram runs the program once. If it did not answer as it should, a failed check says how.
func askProgram(
	ctx context.Context, tree *Worktree, files []change.File, limit time.Duration,
) (checks []Check, answered bool, err error) {
	program := tree.config.Command()
	cmd, err := command.Prepare(program, tree.Dir, tree.environ)
	if err != nil {
		checks, err = notStarted(program, err)
		return checks, false, err
	}
	question, err := questionFor(ctx, tree, files)
	if err != nil {
		return nil, false, err
	}
	// One byte more than the limit is kept, so that too much output can be told from just enough.
	stdout := proc.NewTail(maxChecksBytes + 1)
	stderr := proc.NewTail(tailBytes)
	cmd.Stdin = bytes.NewReader(question)
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	outcome := command.Run(ctx, cmd, limit)
	checks, err = readChecks(stdout.String())
	switch {
	case !outcome.OK:
		return append(checks, evidence.Fail(program.String(), withOutput(outcome.Note, stderr.String()))), false, nil
	case err != nil:
		note := fmt.Sprintf(`it must print {"checks": [{"item", "ok", "note"}]}, but %v`, err)
		note = withOutput(note, jsontree.Clip(stdout.String(), tailBytes))
		return []Check{evidence.Fail(program.String(), note)}, false, nil
	}
	return checks, true, nil
}

func questionFor(ctx context.Context, tree *Worktree, files []change.File) ([]byte, error) {
	start, now, err := tree.Heads(ctx)
	if err != nil {
		return nil, err
	}
	changes := []map[string]any{}
	for _, file := range files {
		changes = append(changes, map[string]any{"path": file.Path, "how": cmp.Or(file.How, change.Modified)})
	}
	return json.Marshal(map[string]any{
		"kind": tree.config.Kind.Name, "envelope": json.RawMessage(tree.document.String()), "dir": tree.Dir,
		"base": start.Commit, "head": now.Commit, "changes": changes,
	})
}

func readChecks(output string) ([]Check, error) {
	text, err := textfile.Read(strings.NewReader(output), maxChecksBytes)
	if err != nil {
		return nil, fmt.Errorf("its output cannot be read: %w", err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("it printed nothing")
	}
	var answer struct {
		Checks []struct {
			Item, Note string
			OK         *bool
			Warning    bool
		}
	}
	if err := json.Unmarshal(text, &answer); err != nil {
		return nil, fmt.Errorf("it printed something else: %w", err)
	}
	if len(answer.Checks) == 0 {
		return nil, errors.New("it printed no checks")
	}
	checks := make([]Check, len(answer.Checks))
	for i, check := range answer.Checks {
		if check.OK == nil {
			return nil, fmt.Errorf("check %d has no ok", i+1)
		}
		checks[i] = Check{Item: check.Item, OK: *check.OK, Note: check.Note, Warning: check.Warning && *check.OK}
	}
	return checks, nil
}

// checkNamedFiles keeps an agent from passing the gate by editing the program or its settings.
func checkNamedFiles(ctx context.Context, tree *Worktree, program gatespec.Command) ([]Check, error) {
	var checks []Check
	for _, path := range namedPaths(tree, program) {
		file, changed := tree.change.Find(path)
		if changed && file.Author != change.Agent && file.Author != change.GateCommand {
			note := "the gate's command names this file, which was " + file.Describe() + byAuthor[file.Author]
			checks = append(checks, evidence.Warn(path, note))
			continue
		}
		rewritten, err := isRewritten(ctx, tree, path)
		if err != nil {
			return nil, err
		}
		if rewritten {
			const note = "the gate's command names this file, and it changed in this phase; put it back as it was"
			checks = append(checks, evidence.Fail(path, note))
		}
	}
	return checks, nil
}

// isRewritten reports whether the agent has changed a file, itself or through a gate that ran its code.
func isRewritten(ctx context.Context, tree *Worktree, path string) (bool, error) {
	file, changed := tree.change.Find(path)
	isPutBack := file.Open && file.How == ""
	if changed && file.Author == change.Agent && !isPutBack {
		return true, nil
	}
	if writtenAs, _ := tree.change.Ignored(path); !changed && writtenAs == change.Modified {
		return true, nil
	}
	return differsOnDisk(ctx, tree, path)
}

// namedPaths returns the paths of the worktree that the arguments may mean, with the targets of links.
func namedPaths(tree *Worktree, program gatespec.Command) []string {
	var paths []string
	for _, argument := range program.Argv {
		// A file may also follow --option=, or be a word of a shell's script.
		words := strings.FieldsFunc(argument, func(r rune) bool { return strings.ContainsRune(" \t\n=;&|<'\"", r) })
		for _, name := range append(words, argument) {
			if !filepath.IsAbs(name) {
				name = filepath.Join(tree.Dir, program.Dir, name)
			}
			target, _ := filepath.EvalSymlinks(name)
			for _, name := range []string{name, target} {
				if path, err := tree.paths().Entry(name); err == nil {
					paths = append(paths, path)
				}
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// differsOnDisk compares a plain file that was there when the phase began with what is there now.
func differsOnDisk(ctx context.Context, tree *Worktree, path string) (bool, error) {
	if info, err := tree.Root.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxChecksBytes {
		return false, nil
	}
	if _, ignored := tree.change.Ignored(path); ignored {
		return false, nil
	}
	before, _, err := tree.change.Before(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer before.Close()
	then, err := io.ReadAll(io.LimitReader(before, maxChecksBytes+1))
	if err != nil {
		return false, err
	}
	now, err := tree.Root.ReadFile(path)
	withoutCR := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r"), nil) }
	return !bytes.Equal(withoutCR(then), withoutCR(now)), err
}
