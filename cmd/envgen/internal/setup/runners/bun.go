package runners

var bunReport = []string{"--reporter=junit", "--reporter-outfile={report}"}

func init() {
	registerNode(nodeRunner{name: "bun", program: "bun", subcommand: "test", args: bunReport})
	register(runner{language: "node", rank: 1, find: findLooseBunTests})
}

func usesBun(f folder) bool {
	return f.above("bun.lock") != "" || f.above("bun.lockb") != "" || f.has("bunfig.toml")
}

// findLooseBunTests is for a project of Bun's, which needs no script to run its tests.
func findLooseBunTests(f folder) []Way {
	if !usesBun(f) || !hasLooseScriptTests(f) {
		return nil
	}
	return []Way{way("bun", "Bun on PATH, and "+nodeNeeds, append([]string{"bun", "test"}, bunReport...)...)}
}
