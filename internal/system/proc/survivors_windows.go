package proc

// A job object ends with the process that made it, so on Windows nothing survives to be looked for.

func systemID() string { return "" }

func identify(pid int) identity { return identity{PID: pid} }

func endSurvivors([]record) []Survivor { return nil }
