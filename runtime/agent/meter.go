package agent

// meter turns a session's running totals into the usage of each turn.
type meter struct {
	// counted is the last total, plus what unfinished turns have reported since.
	counted Usage
	// unknown is set until a resumed session has reported its first total.
	unknown bool
}

// advance returns what a turn added to reach total. Where that cannot be told it returns atLeast,
// the turn's own count, marked as unknown.
func (m *meter) advance(total, atLeast Usage) Usage {
	if total == (Usage{}) {
		return m.unfinished(atLeast)
	}
	counted, unknown := m.counted, m.unknown
	*m = meter{counted: total}
	added := total.minus(counted)
	backwards := min(added.InputTokens, added.CachedInputTokens, added.OutputTokens) < 0 || added.CostUSD < 0
	switch {
	case unknown, counted.Unknown && (backwards || added.InputTokens < atLeast.InputTokens):
		// In the second case the agent was ended before it had saved the unfinished turn's share.
		return atLeast.lowerBound()
	case backwards:
		return total // The agent began counting again.
	}
	return added
}

// unfinished counts a turn that reported no total, so that the next total does not count it again.
func (m *meter) unfinished(soFar Usage) Usage {
	if soFar != (Usage{}) {
		m.counted = m.counted.Add(soFar.lowerBound())
	}
	return soFar.lowerBound()
}

func (u Usage) minus(other Usage) Usage {
	return Usage{
		InputTokens:       u.InputTokens - other.InputTokens,
		CachedInputTokens: u.CachedInputTokens - other.CachedInputTokens,
		OutputTokens:      u.OutputTokens - other.OutputTokens,
		CostUSD:           u.CostUSD - other.CostUSD,
	}
}

func (u Usage) lowerBound() Usage {
	u.Unknown = true
	return u
}

// tokens is usage as Claude Code and droid report it, with the cache apart from the other input.
type tokens struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

func (t tokens) usage() Usage {
	return Usage{InputTokens: t.Input + t.CacheRead + t.CacheWrite, CachedInputTokens: t.CacheRead, OutputTokens: t.Output}
}
