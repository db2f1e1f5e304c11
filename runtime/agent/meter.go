package agent

// meter turns a session's running totals into the usage of each turn.
type meter struct {
	last Usage
	// unknown is set while the total before this turn has not been seen.
	unknown bool
}

// advance returns what was added to reach total, or fallback if that cannot be known.
func (m *meter) advance(total, fallback Usage) Usage {
	if total == (Usage{}) {
		return fallback
	}
	last, unknown := m.last, m.unknown
	*m = meter{last: total}
	added := total.Add(Usage{InputTokens: -last.InputTokens, CachedInputTokens: -last.CachedInputTokens, OutputTokens: -last.OutputTokens, CostUSD: -last.CostUSD})
	switch {
	case unknown:
		return fallback
	case min(added.InputTokens, added.CachedInputTokens, added.OutputTokens) < 0 || added.CostUSD < 0:
		return total // The agent began counting again.
	}
	return added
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
