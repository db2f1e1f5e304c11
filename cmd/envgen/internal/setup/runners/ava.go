package runners

func init() { registerNode(nodeRunner{name: "ava", program: "ava", args: []string{"--tap"}}) }
