package runners

// The xunit reporter is built in, and unlike the TAP one it gives each test's file.
func init() {
	registerNode(nodeRunner{
		name: "mocha", program: "mocha", args: []string{"--no-bail", "--reporter=xunit", "--reporter-option=output={report}"},
	})
}
