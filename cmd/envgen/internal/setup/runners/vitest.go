package runners

func init() {
	registerNode(nodeRunner{
		name: "vitest", program: "vitest", args: []string{"--run", "--reporter=junit", "--outputFile={report}"},
	})
}
