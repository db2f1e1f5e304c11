package worktree

// InSession reports whether the phase is one prompt of a session that envgen's own hook follows.
func (p *Phase) InSession() bool { return p.options.Session != nil }
