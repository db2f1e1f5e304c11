package builtin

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

	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/internal/system/proc"
	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

var commandChecks = gate.Definition{
	Name: "command_checks", Revision: 2, NeedsChange: true,
	Doc: "A program in any language reads the envelope and the change, and prints its checks.",
	Options: append([]gate.Option{
		{Name: "name", Type: gate.Text, Distinguishes: true, Doc: "The gate's name in results."},
	}, gate.CommandOptions...),
	Label: func(c gate.Config) string { return cmp.Or(c.Text("name"), c.Gate.Name) },
	Describe: func(c gate.Config, code func(string) string) string {
		return c.Command().Describe(code) + " finds no fault in the envelope and the change. The files that it names are unchanged."
	},
	Advice:   "Fix what each check names. Leave the checking program as it was.",
	Commands: ownCommand,
	Run:      askProgram,
}

// maxChecksBytes bounds what the program may print.
const maxChecksBytes = 16 << 20

func askProgram(ctx context.Context, in *gate.Input) ([]gate.Check, error) {
	command := in.Command()
	checks, err := checkNamedFiles(ctx, in, command)
	if err != nil || slices.ContainsFunc(checks, func(c gate.Check) bool { return !c.OK }) {
		return checks, err
	}
	cmd, err := command.Prepare(in.Dir, in.Environ)
	if err != nil {
		return notStarted(command, err)
	}
	question, err := questionFor(ctx, in)
	if err != nil {
		return nil, err
	}
	// One byte more than the limit is kept, so that too much output can be told from just enough.
	stdout, stderr := proc.NewTail(maxChecksBytes+1), proc.NewTail(tailBytes)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(question), stdout, stderr
	exitedWell, note := command.Run(ctx, cmd)
	printed, err := readChecks(stdout.String())
	switch {
	case !exitedWell:
		printed = append(printed, gate.Fail(command.String(), withOutput(note, stderr.String())))
	case err != nil:
		note = fmt.Sprintf(`it must print {"checks": [{"item", "ok", "note"}]}, but %v`, err)
		printed = []gate.Check{gate.Fail(command.String(), withOutput(note, jsontree.Clip(stdout.String(), tailBytes)))}
	}
	return append(checks, printed...), nil
}

func questionFor(ctx context.Context, in *gate.Input) ([]byte, error) {
	start, now, err := in.Change.Heads(ctx)
	if err != nil {
		return nil, err
	}
	changes := []map[string]any{}
	for _, file := range in.AgentsWork() {
		changes = append(changes, map[string]any{"path": file.Path, "how": cmp.Or(file.How, change.Modified)})
	}
	return json.Marshal(map[string]any{
		"kind": in.Kind.Name, "envelope": json.RawMessage(in.Document.String()), "dir": in.Dir,
		"base": start.Commit, "head": now.Commit, "changes": changes,
	})
}

func readChecks(output string) ([]gate.Check, error) {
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
	checks := make([]gate.Check, len(answer.Checks))
	for i, check := range answer.Checks {
		if check.OK == nil {
			return nil, fmt.Errorf("check %d has no ok", i+1)
		}
		checks[i] = gate.Check{Item: check.Item, OK: *check.OK, Note: check.Note, Warning: check.Warning && *check.OK}
	}
	return checks, nil
}

// checkNamedFiles keeps an agent from passing the gate by editing the program or its settings.
func checkNamedFiles(ctx context.Context, in *gate.Input, command gate.Command) ([]gate.Check, error) {
	var checks []gate.Check
	for _, path := range namedPaths(in, command) {
		file, changed := in.Change.Find(path)
		writtenAs, _ := in.Change.Ignored(path)
		switch {
		case changed && file.Author != change.Agent && file.Author != change.GateCommand:
			checks = append(checks, gate.Warn(path, "the gate's command names this file, which was "+file.Describe()+byAuthor[file.Author]))
			continue
		case changed && file.Author == change.Agent, !changed && writtenAs == change.Modified:
		default:
			// The command of an earlier gate, which may run the agent's code, could have rewritten the file.
			if rewritten, err := differsOnDisk(ctx, in, path); err != nil {
				return nil, err
			} else if !rewritten {
				continue
			}
		}
		checks = append(checks, gate.Fail(path, "the gate's command names this file, and it changed in this phase; put it back as it was"))
	}
	return checks, nil
}

// namedPaths returns the paths of the worktree that the arguments may mean, with the targets of links.
func namedPaths(in *gate.Input, command gate.Command) []string {
	var paths []string
	for _, argument := range command.Argv {
		// A file may also follow --option=, or be a word of a shell's script.
		words := strings.FieldsFunc(argument, func(r rune) bool { return strings.ContainsRune(" \t\n=;&|<'\"", r) })
		for _, name := range append(words, argument) {
			if !filepath.IsAbs(name) {
				name = filepath.Join(in.Dir, command.Dir, name)
			}
			target, _ := filepath.EvalSymlinks(name)
			for _, name := range []string{name, target} {
				if path, err := in.Entry(name); err == nil {
					paths = append(paths, path)
				}
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// differsOnDisk compares a plain file that was there when the phase began with what is there now.
func differsOnDisk(ctx context.Context, in *gate.Input, path string) (bool, error) {
	if info, err := in.Root.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxChecksBytes {
		return false, nil
	}
	if _, ignored := in.Change.Ignored(path); ignored {
		return false, nil
	}
	before, _, err := in.Change.Before(ctx, path)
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
	now, err := in.Root.ReadFile(path)
	withoutCR := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r"), nil) }
	return !bytes.Equal(withoutCR(then), withoutCR(now)), err
}
