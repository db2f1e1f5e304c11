package runners

// tape always writes TAP. It needs to be told its files, so only a script can start it.
func init() {
	registerNode(nodeRunner{name: "tape", program: "tape", adapt: func(_ folder, script string, test Way) []Way {
		if script == "tape" {
			return nil
		}
		return []Way{test}
	}})
}
