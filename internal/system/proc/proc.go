// Package proc runs a command so that nothing it started outlives it.
//
// On Windows the tree is a job object, which nothing leaves. Elsewhere it is the command's session
// and all that descends from it, so only a daemon escapes: a process that has both started a
// session of its own and lost its parent.
package proc

import (
	"context"
	"errors"
	"os/exec"
	"runtime"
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
