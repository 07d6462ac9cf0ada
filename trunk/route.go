package trunk

import (
	"bytes"
	"context"

	"github.com/git-evergreen/git-evergreen/protocol/visible"
	"github.com/git-evergreen/git-evergreen/trunk/forge"
	"github.com/git-evergreen/git-evergreen/trunk/repo"
)

// whyByBranch returns the reason why the work cannot go straight to the trunk,
// or "", and what the forge said of the user's rights.
func (p *publication) whyByBranch(ctx context.Context, out *Outgoing) (string, forge.Access) {
	role := p.clone.Role
	if role == "" && p.Settings.Legacy.Role == string(repo.Contributor) { // a committed file can lower a role, never raise it
		role = repo.Contributor
	}
	why := p.ruleForBranch(ctx, out, role)
	if why == "" && role == repo.Maintainer {
		return "", forge.AccessUnknown
	}
	access, err := p.requests.access(ctx)
	switch {
	case why != "":
	case err != nil:
		why = "the forge did not say whether you maintain the trunk"
	case access == forge.AccessRead || access == forge.AccessWrite:
		why = "the forge does not list you as a maintainer"
	}
	return why, access
}

func (p *publication) ruleForBranch(ctx context.Context, out *Outgoing, role repo.Role) string {
	rules := p.Rules(ctx, out.Base).Trunk
	switch {
	case out.branch.open():
		return "an earlier offer is still open"
	case p.req.Branch:
		return "you asked for --branch"
	case out.again:
		return "it was refused before"
	case rules.Protected:
		return "the trunk is protected"
	case role == repo.Contributor:
		return "this clone is a contributor's"
	case len(out.Digest.Code) > 0:
		return "code needs a review (" + out.Digest.Code[0].String() + ")"
	}
	changes, err := p.git.DiffTrees(ctx, out.Base, out.Tree)
	if err != nil {
		return err.Error()
	}
	for _, c := range changes {
		if rules.NeedsReview(c.Path) {
			return visible.Exact(c.Path) + " is under a review path"
		}
	}
	return p.refusal
}

// needsNoHook refuses work that would arrive broken without the pre-push hook,
// which is what uploads the content of a Git LFS file.
func (p *publication) needsNoHook(ctx context.Context, out *Outgoing) error {
	changes, err := p.git.DiffTrees(ctx, out.Base, out.Tree)
	for _, c := range changes {
		if !c.New.Mode.IsFile() {
			continue
		}
		data, err := p.git.ReadBlob(ctx, c.New.ID)
		if err != nil {
			return err
		}
		if bytes.HasPrefix(data, []byte("version https://git-lfs.")) {
			return blockedf("%s is kept in Git LFS, which needs your pre-push hook; run 'git evergreen publish'", visible.Exact(c.Path))
		}
	}
	return err
}

// featureEdits says why a publish that sends nothing leaves edited units behind.
func (p *publication) featureEdits(ctx context.Context) []string {
	if here, err := p.CheckedOut(ctx); here || err != nil || p.req.Here || p.req.Unattended || p.git.WorkTree == "" {
		return nil
	}
	if w, err := p.readWorkTree(ctx); err != nil || len(w.dirty) == 0 {
		return nil
	}
	return []string{"the unit edits in this work tree belong to its branch, and were not sent; 'git evergreen publish --here' sends them"}
}
