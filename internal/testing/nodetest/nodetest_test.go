package nodetest

import "testing"

func TestEvalImportsPinnedPackages(t *testing.T) {
	const script = `
		import { readFileSync } from "node:fs";
		import { z } from "zod";
		process.stdout.write(z.string().parse(readFileSync(0, "utf8") + process.argv[1]));`
	if got := string(Eval(t, script, []byte("in "), "arg")); got != "in arg" {
		t.Errorf("the script printed %q", got)
	}
}
