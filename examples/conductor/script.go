package main

import (
	"strings"

	"github.com/envgen/envgen/runtime/agent"
)

func scriptedUnits() []unit {
	transcript := strings.Repeat("Reading the code, running the tests.\n", 1000)
	cache := agent.Step{
		Write: map[string]string{"src/cache/cache.go": "package cache\n"},
		Text:  transcript + `{"status": "success", "summary": "Add the cache", "changed_files": ["src/cache/cache.go"]}`,
	}
	search := agent.Step{Text: `{"status": "success", "summary": "Add search", "changed_files": ["src/search/search.go"]}`}
	strays := search
	strays.Write = map[string]string{"src/search/search.go": "package search\n", "src/greet.go": "package hello\n"}
	givesUp := agent.Step{Text: `{"status": "fail", "summary": "The payment API is not specified."}`}
	lies := agent.Step{Text: `{"status": "success", "summary": "Add export", "changed_files": ["src/export/export.go"]}`}
	return []unit{
		{"cache", "Add a cache.", agent.Script(cache)},
		{"search", "Add search.", agent.Script(strays, search)},
		{"billing", "Add billing.", agent.Script(givesUp)},
		{"export", "Add export.", agent.Script(lies, lies, lies)},
	}
}
