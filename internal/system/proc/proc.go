// Package proc runs a command so that nothing it started outlives it.
//
// On Windows the tree is a job object, which nothing leaves. Elsewhere it is the command's session
// and all that descends from it, so only a daemon escapes: a process that has both started a
// session of its own and lost its parent.
//
// A process that is killed cannot end its commands. [Track] and [EndSurvivors] let a later one do so.
package proc

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"
)

// waitDelay is how long a command's children may hold its pipes after it has exited.
const waitDelay = 2 * time.Second

// Run starts cmd and waits for it, as [Start] and [Process.Wait] do.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	process, err := Start(ctx, cmd)
	if err != nil {
		return err
	}
	return process.Wait()
}

// Process is a running command and all that it starts.
type Process struct {
	end  func()
	done chan struct{}
	err  error

	mu     sync.Mutex
	record record
	// ledgers are the files that hold the record.
	ledgers []string
}

// Start starts cmd, which comes from exec.Command rather than exec.CommandContext. Its whole tree
// ends when ctx does, when Close is called, or when the command itself exits. The command has no
// terminal, so it cannot hang on a password prompt.
func Start(ctx context.Context, cmd *exec.Cmd) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = waitDelay
	}
	process := &Process{done: make(chan struct{})}
	if ledger, tracked := ctx.Value(ledgerKey{}).(string); tracked {
		// The mark is on disk before the command starts, so there is no moment at which it is unknown.
		process.record = newRecord()
		if err := process.record.appendTo(ledger, os.O_CREATE); err != nil {
			return nil, err
		}
		cmd.Env = append(cmd.Environ(), process.record.Mark+"=1")
	}
	started := make(chan error)
	go func() {
		// Linux signals the child when the thread that started it dies, so that thread must last.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		end, err := startTree(cmd)
		if err != nil {
			started <- err
			return
		}
		process.end = sync.OnceFunc(end)
		process.record.Leader = identify(cmd.Process.Pid)
		_ = process.Adopt(ctx) // If this fails, the mark still finds the command.
		started <- nil
		process.supervise(ctx, cmd)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return process, nil
}

func (p *Process) supervise(ctx context.Context, cmd *exec.Cmd) {
	defer close(p.done)
	stopWatching := context.AfterFunc(ctx, p.end)
	p.err = cmd.Wait()
	switch {
	case !stopWatching():
		p.err = ctx.Err()
	case errors.Is(p.err, exec.ErrWaitDelay):
		p.err = nil // The command succeeded; only a child of it held on to the pipes.
	}
	p.end()

	p.mu.Lock()
	defer p.mu.Unlock()
	p.record.Leader = identity{}
	for _, ledger := range p.ledgers {
		_ = p.record.appendTo(ledger, 0) // Its owner may have removed the ledger.
	}
}

// Adopt records a running command in the ledger of ctx, if it has one. It is for a command that was
// started under one ledger and goes on to work under another.
func (p *Process) Adopt(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	ledger, tracked := ctx.Value(ledgerKey{}).(string)
	if !tracked || slices.Contains(p.ledgers, ledger) {
		return nil
	}
	if p.record.Mark == "" {
		leader := p.record.Leader
		p.record = newRecord()
		p.record.Leader = leader
	}
	p.ledgers = append(p.ledgers, ledger)
	return p.record.appendTo(ledger, os.O_CREATE)
}

// Wait returns once the tree has ended. The error is the context's if that ended first, whatever
// the command's exit status, and otherwise that of exec.Cmd.Wait.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Done is closed once the tree has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Close ends the tree and waits for it. It may be called more than once, and at any time.
func (p *Process) Close() {
	p.end()
	<-p.done
}
