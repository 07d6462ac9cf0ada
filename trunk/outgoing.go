package trunk

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-evergreen/git-evergreen/gitops"
	"github.com/git-evergreen/git-evergreen/protocol/secret"
	"github.com/git-evergreen/git-evergreen/protocol/unit"
	"github.com/git-evergreen/git-evergreen/protocol/visible"
	"github.com/git-evergreen/git-evergreen/trunk/digest"
	"github.com/git-evergreen/git-evergreen/trunk/repair"
)

// AgainTrailer marks an offer that holds refused work on purpose, so that
// landing does not take that work as dealt with.
const AgainTrailer = "Evergreen-Again: true"

// Outgoing is what the clone has for the trunk, worked out and not yet sent.
type Outgoing struct {
	Base     gitops.OID // the trunk's commit that it applies to
	Tree     gitops.OID
	Commit   gitops.OID     // once Prepare or Publish has written it
	Digest   *digest.Digest // as a reviewer gets it
	Message  string
	Held     []Held
	Settled  []Settlement
	Warnings []string
	// Empty says that Tree is the trunk's own.
	Empty bool
	// Repeat says that Prepare found nothing new since the last offer, which Commit is.
	Repeat bool

	branch  *branch
	news    *digest.Digest // Digest, for the user: it follows a unit that moves
	ignored []Held         // units that git ignores, which may be no more than an agent's copies
	again   bool           // it holds work that was refused
	local   *localWork     // nil if the work tree adds nothing
}

// localWork is the unit files of the work tree as a commit on top of what HEAD
// shares with the trunk. It holds none of the user's own commits, and it becomes
// an ancestor of both HEAD and the trunk, so that nothing is merged twice.
type localWork struct {
	*workTree
	base    version
	onTrunk bool       // the trunk is known to contain base
	sent    gitops.OID // the tree
	merged  gitops.OID // the clone's branch with it
	commit  gitops.OID
	message string
	newHead gitops.OID // where HEAD goes once it has left
	files   []string   // that newHead changes
}

// plan works out what would leave. It writes no commit but the settlements'.
func (t *Trunk) plan(ctx context.Context, b *branch, req PublishRequest) (*Outgoing, error) {
	next := "Nothing was sent. Run 'git evergreen pull' on " + t.Branch + ", then 'git evergreen resolve', and publish again."
	if len(b.conflicts) > 0 {
		return nil, &ConflictError{b.conflicts, next}
	}
	out := &Outgoing{Base: b.tip, Settled: orEmpty(b.settled), branch: b}
	var err error
	if req.Again {
		before := b.tree
		if out.Warnings, err = t.offerAgain(ctx, b); err != nil {
			return nil, err
		}
		out.again = b.tree != before
	}
	s := &sieve{Trunk: t}
	if s.refused, err = t.refusedEntries(ctx, b); err != nil {
		return nil, err
	}
	all := b.tree
	here, err := t.CheckedOut(ctx)
	if err != nil {
		return nil, err
	}
	if here || req.Here {
		if out.local, err = t.gather(ctx, b, s, req); err != nil {
			return nil, err
		}
		out.ignored = out.local.ignored
		m, err := t.MergeTrees(ctx, out.local.base.tree, out.local.sent, b.tree)
		if err != nil {
			return nil, err
		}
		if len(m.Conflicts) > 0 {
			return nil, &ConflictError{m.Conflicts, next}
		}
		all = m.Tree
		if nothing, err := t.sameTree(ctx, out.local.base.tree, out.local.sent); err != nil {
			return nil, err
		} else if nothing {
			out.local = nil
		}
	}
	s.committed = true
	if out.Tree = all; !t.onlyLocal(ctx, out.local, b.tip, all) {
		if out.Tree, err = s.sift(ctx, b.tip, all); err != nil {
			return nil, err
		}
	}
	if out.Empty, err = t.sameTree(ctx, b.tip, out.Tree); err != nil {
		return nil, err
	}
	out.Held = orEmpty(s.held)
	if out.local != nil {
		out.local.merged = all
	}
	if req.lookOnly {
		return out, nil
	}
	return out, t.describe(ctx, out, req.Message)
}

// onlyLocal reports whether the work tree's changes, which gather has sifted, are all that lies between two trees.
func (t *Trunk) onlyLocal(ctx context.Context, local *localWork, from, to gitops.OID) bool {
	if local == nil || local.sent != to {
		return false
	}
	same, err := t.sameTree(ctx, local.base.tree, from)
	return same && err == nil
}

// describe gives the work its digests and its message.
func (t *Trunk) describe(ctx context.Context, out *Outgoing, message string) (err error) {
	if out.Digest, err = digest.Trees(ctx, t.git, out.Base, out.Tree); err != nil {
		return err
	}
	if out.news, err = t.asNews(ctx, out.Digest, out.Base, out.Tree); err != nil {
		return err
	}
	if out.Message = cmp.Or(message, t.message(out.news)); out.again {
		out.Message = strings.TrimSpace(out.Message) + "\n\n" + AgainTrailer
	}
	return nil
}

// asNews returns d, the digest of two trees, unless a unit in it may have moved.
func (t *Trunk) asNews(ctx context.Context, d *digest.Digest, from, to gitops.OID) (*digest.Digest, error) {
	if slices.ContainsFunc(d.Units, func(u *digest.Unit) bool { return u.Change == digest.Removed }) {
		return digest.News(ctx, t.git, from, to)
	}
	return d, nil
}

// gather reads the unit files as they stand.
func (t *Trunk) gather(ctx context.Context, b *branch, s *sieve, req PublishRequest) (*localWork, error) {
	unlock, err := t.lockWorkTree(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	w, err := t.readWorkTree(ctx)
	if err != nil {
		return nil, err
	}
	if w.head == "" {
		return nil, blockedf("this branch has no commit yet; run 'git evergreen pull' first")
	}
	if err := t.ready(w); err != nil && !req.lookOnly {
		return nil, err
	}
	local := &localWork{workTree: w}
	if local.base, err = t.common(ctx, w.head, b.version); err != nil {
		return nil, err
	}
	local.onTrunk = len(b.parents) == 1 || slices.Equal(local.base.parents, []gitops.OID{b.tip})
	units, err := t.changedUnits(ctx, local.base.tree, w.tree)
	if err != nil {
		return nil, err
	}
	if !t.dryRun && !slices.Contains(local.base.parents, w.head) {
		if units, err = t.repairWorkTree(ctx, local, units); err != nil {
			return nil, err
		}
	}
	var edits []gitops.TreeEntry
	for dir, changes := range units {
		// A folder that is gone may be an accident, which only a person should pass on.
		removed := slices.ContainsFunc(changes, func(c gitops.Change) bool { return c.New.ID == "" && c.Path == path.Join(dir, unit.StateFile) })
		if removed && req.Unattended {
			return nil, blockedf("the unit in %s is gone from the work tree; run 'git evergreen publish' if that is meant", visible.Exact(dir))
		}
		if dir != "" {
			edits = append(edits, newSides(changes)...)
		}
	}
	tree, err := t.git.EditTree(ctx, local.base.tree, edits)
	if err != nil {
		return nil, err
	}
	local.sent, err = s.sift(ctx, local.base.tree, tree)
	s.held = append(s.held, w.left...)
	return local, err
}

// repairWorkTree makes what a plain merge or rebase still owes, so that it does
// not spread. It returns the changed units as they then stand.
func (t *Trunk) repairWorkTree(ctx context.Context, local *localWork, changed map[string][]gitops.Change) (map[string][]gitops.Change, error) {
	var units []*unit.Unit
	for _, dir := range slices.Sorted(maps.Keys(changed)) {
		if u, err := unit.Open(unit.Dir(t.abs(dir)), dir); dir != "" && err == nil {
			units = append(units, u)
		}
	}
	fixes, err := repair.NewHistory(t.git, local.head).Repair(ctx, units...)
	if err != nil || len(fixes) == 0 {
		return changed, err
	}
	if local.workTree, err = t.readWorkTree(ctx); err != nil {
		return nil, err
	}
	return t.changedUnits(ctx, local.base.tree, local.tree)
}

func (t *Trunk) message(d *digest.Digest) string {
	var body strings.Builder
	for _, u := range d.Units {
		fmt.Fprintf(&body, "%s: %s\n", u.Name, u.Summary())
	}
	return d.Subject(cmp.Or(t.clone.Name, "this clone")) + "\n\n" + secret.Redact(body.String())
}
