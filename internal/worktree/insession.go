package worktree

// InSession reports whether the phase is one prompt of a session that envgen's own hook follows.
func (p *Phase) InSession() bool { return p.options.Session != nil }

// PersonMayWrite reports whether what changes while the gates run may as well be a person's, whom
// the session otherwise tells from the agent.
func (p *Phase) PersonMayWrite() bool {
	session := p.options.Session
	return session != nil && session.Witness != nil && session.Interactive
}
