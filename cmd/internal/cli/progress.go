package cli

import "io"

// waitingFor says what a verb does before its first output, for those that wait
// on the network or read a whole repository. Verbs with steps to count show their own.
func waitingFor(verb string) string {
	switch verb {
	case "publish", "pull", "merge":
		return "working with the remote"
	case "add", "update", "remove":
		return "reading the source"
	case "notify":
		return "preparing and sending the mail"
	case "deps update":
		return "downloading the catalog"
	case "deps scan", "deps list", "map-init":
		return "reading the repository"
	case "report", "why":
		return "reading the history"
	case "bench":
		return "simulating"
	case "setup":
		return "checking the needs"
	}
	return ""
}

// showWaiting puts that on a terminal until the verb prints anything, or the
// returned function is called.
func (c *call) showWaiting() (done func()) {
	text := waitingFor(c.verb.name)
	if text == "" || !c.err.terminal {
		return func() {}
	}
	c.err.progress(text + "…")
	c.raw = afterProgress{c.raw, c.err}
	c.out.to = c.raw
	return func() { c.err.progress("") }
}

// afterProgress is stdout, which shares its terminal with the line of progress.
type afterProgress struct {
	io.Writer
	err *screen
}

func (w afterProgress) Write(data []byte) (int, error) {
	w.err.progress("")
	return w.Writer.Write(data)
}
