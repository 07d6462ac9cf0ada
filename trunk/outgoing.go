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
	Commit   gitops.OID // once Prepare or Publish has written it
	Digest   *digest.Digest
	Message  string
	Held     []Held
	Settled  []Settlement
	Warnings []string
	// Empty says that Tree is the trunk's own.
	Empty bool
	// Repeat says that Prepare found nothing new since the last offer, which Commit is.
	Repeat bool

	branch  *branch
	ignored []Held     // units that git ignores, which may be no more than an agent's copies
	again   bool       // it holds work that was refused
	local   *localWork // nil if the work tree adds nothing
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
	if out.Tree, err = s.sift(ctx, b.tip, all); err != nil {
		return nil, err
	}
	if out.Empty, err = t.sameTree(ctx, b.tip, out.Tree); err != nil {
		return nil, err
	}
	out.Held = orEmpty(s.held)
	if out.local != nil {
		out.local.merged = all
	}
	if out.Digest, err = digest.Trees(ctx, t.git, b.tip, out.Tree); err != nil {
		return nil, err
	}
	if out.Message = cmp.Or(req.Message, t.message(out.Digest)); out.again {
		out.Message = strings.TrimSpace(out.Message) + "\n\n" + AgainTrailer
	}
	return out, nil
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
