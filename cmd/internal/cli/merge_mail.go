package cli

import (
	"github.com/git-evergreen/git-evergreen/cmd/internal/app"
	"github.com/git-evergreen/git-evergreen/protocol/phrase"
)

// sayMergedMail is sayMerged, with what only a merge from a file has to tell.
func (c *call) sayMergedMail(r *app.MergeResult, req app.MergeRequest) {
	for _, earlier := range r.Earlier {
		c.sayMerged(&app.MergeResult{Result: earlier}, req)
	}
	c.sayMerged(r, req)
	if r.Notes > 0 {
		c.say("Took in %s.", phrase.Count(r.Notes, "test or outcome record"))
	}
	if r.Reply != nil {
		c.sayBundled(r.Reply)
	}
}
