package worktree

import "context"

// Changed returns the files that the agent has changed since the phase began, as
// diff_matches_claims wants them named. For a plain folder the error is ErrNoRepository.
func (p *Phase) Changed(ctx context.Context) ([]string, error) {
	if !p.SeesChanges() {
		return nil, ErrNoRepository
	}
	s, err := p.Scan(ctx, Boundary{})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return s.Changed(), nil
}

// Fingerprint is Scan.Fingerprint with a scan of its own. For a plain folder the error is ErrNoRepository.
func (p *Phase) Fingerprint(ctx context.Context) (string, error) {
	if !p.SeesChanges() {
		return "", ErrNoRepository
	}
	s, err := p.Scan(ctx, Boundary{})
	if err != nil {
		return "", err
	}
	defer s.Close()
	return s.Fingerprint(ctx), ctx.Err()
}

// Enforce checks the boundary alone, and gives no warnings.
func (p *Phase) Enforce(ctx context.Context, boundary Boundary) ([]Violation, error) {
	s, err := p.Scan(ctx, boundary)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	e := newEnforcement(s.comparer, s.first)
	defer e.close()
	err = e.run(ctx, s.first)
	return e.violations(), err
}

// Settle is Enforce together with the warnings, for a turn that gave no envelope.
func (p *Phase) Settle(ctx context.Context, boundary Boundary) ([]Violation, []Warning, error) {
	s, err := p.Scan(ctx, boundary)
	if err != nil {
		return []Violation{}, []Warning{}, err
	}
	defer s.Close()
	found, err := s.Inspect(ctx, false, nil)
	return found.Violations, found.Warnings, err
}
