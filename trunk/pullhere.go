package trunk

import (
	"context"
	"slices"
	"strings"

	"github.com/git-evergreen/git-evergreen/gitops"
	"github.com/git-evergreen/git-evergreen/protocol/visible"
)

func (t *Trunk) pullHere(ctx context.Context, b *branch, res *PullResult) error {
	w, unlock, err := t.takeWorkTree(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	base := version{}
	if w.head != "" {
		if base, err = t.common(ctx, w.head, b.version); err != nil {
			return err
		}
	}
	if large, err := t.grownTooLarge(ctx, base.tree, b.tip); err != nil {
		return err
	} else if len(large) > 0 {
		return &BlockedError{t.tooLarge(large, "no file was changed")}
	}
	to, err := t.planPull(ctx, b, w, base)
	if err != nil {
		return err
	}
	if err := t.bringConflicts(ctx, b, w, base, &to); err != nil {
		return err
	}
	res.From, res.To, res.Conflicts = w.tree, to.work, to.conflicts
	if len(to.conflicts) > 0 { // markers would read as the trunk's news
		if res.To, err = t.withTheirs(ctx, Merged{to.work, to.conflicts}); err != nil {
			return err
		}
	}
	if t.dryRun {
		return nil
	}
	if len(b.conflicts) == 0 {
		// First, so that the branch knows every commit of ours that HEAD gets.
		if err := t.save(ctx, b, "evergreen: pull"); err != nil {
			return err
		}
		return t.checkoutWithUndo(ctx, w, to, "pull")
	}
	// Here the branch gives up work, so the work tree must have it first.
	moved := &undoMoved{Before: b.old}
	if err := t.checkout(ctx, w, to, "evergreen pull"); err != nil {
		return err
	}
	b.changed = true
	if err := t.save(ctx, b, "evergreen: pull"); err != nil {
		return err
	}
	moved.After = b.old
	return t.keepUndo(ctx, undoPoint{Verb: "pull", Before: undoState{w.head, w.tree}, After: undoState{to.head, to.work}, Moved: moved})
}

// planPull returns where the trunk's branch goes. base is what HEAD has in
// common with the trunk and the clone's branch, so all beyond it is the user's own.
func (t *Trunk) planPull(ctx context.Context, b *branch, w *workTree, base version) (move, error) {
	if w.head == "" {
		return t.carry(ctx, w, b.tip)
	}
	ownCommits := !slices.Contains(base.parents, w.head)
	shared, err := t.sharedCommit(ctx, b, base, ownCommits)
	switch {
	case err != nil:
		return move{}, err
	case slices.Equal(base.parents, []gitops.OID{shared}):
		return move{head: w.head, work: w.tree}, nil
	case !ownCommits:
		return t.carry(ctx, w, shared)
	}
	committed, err := t.MergeTrees(ctx, base.tree, w.head, shared)
	if err != nil {
		return move{}, err
	}
	work, err := t.MergeTrees(ctx, base.tree, w.tree, shared)
	if err != nil {
		return move{}, err
	}
	tree, err := t.withTheirs(ctx, committed)
	if err != nil {
		return move{}, err
	}
	outside, err := t.mergeOutside(ctx, w.head, shared, committed)
	if err != nil {
		return move{}, err
	}
	if tree, err = t.git.EditTree(ctx, tree, outside); err != nil {
		return move{}, err
	}
	to := move{conflicts: slices.DeleteFunc(work.Conflicts, func(c Conflict) bool { return c.Outside })}
	if to.work, err = t.git.EditTree(ctx, work.Tree, outside); err != nil {
		return move{}, err
	}
	to.head, err = t.commit(ctx, tree, "evergreen: merge "+t.Name(), w.head, shared)
	return to, err
}

// sharedCommit returns the trunk, plus the work that this branch has offered
// and that still waits. Commits that publish made here and that were squashed
// or refused are left behind, so the branch ends up equal to the trunk again.
func (t *Trunk) sharedCommit(ctx context.Context, b *branch, base version, ownCommits bool) (gitops.OID, error) {
	if b.old == "" && !b.changed {
		return b.tip, nil
	}
	var offered []gitops.OID
	for _, id := range base.parents {
		if onTrunk, err := t.git.IsAncestor(ctx, id, b.tip); err != nil {
			return "", err
		} else if !onTrunk {
			offered = append(offered, id)
		}
	}
	if len(offered) == 0 {
		return b.tip, nil
	}
	tree, err := t.waitingWork(ctx, b, offered[0])
	if err != nil {
		return "", err
	}
	if isTrunk, err := t.sameTree(ctx, tree, b.tip); err != nil || isTrunk && !ownCommits {
		return b.tip, err
	}
	if unchanged, err := t.sameTree(ctx, tree, base.tree); err != nil {
		return "", err
	} else if unchanged && len(base.parents) == 1 {
		if current, err := t.git.IsAncestor(ctx, b.tip, offered[0]); current || err != nil {
			return offered[0], err
		}
	}
	parents := []gitops.OID{b.tip}
	if ownCommits { // they stay in HEAD's history, and must not count as its own work later
		parents = append(parents, offered...)
	}
	commit, err := t.commit(ctx, tree, "evergreen: bring the offered work up to date with "+t.Name(), parents...)
	b.version, b.changed = b.having(commit), true
	return commit, err
}

// waitingWork returns the trunk's tree with the clone's unsettled work in those
// units that the offered commit changed.
func (t *Trunk) waitingWork(ctx context.Context, b *branch, offered gitops.OID) (gitops.OID, error) {
	if len(b.offers) == 0 {
		return t.git.TreeOf(ctx, b.tip)
	}
	start, err := t.common(ctx, offered, versionOf(b.tip))
	if err != nil {
		return "", err
	}
	touched, err := t.changedUnits(ctx, start.tree, offered)
	if err != nil {
		return "", err
	}
	waiting, err := t.changedUnits(ctx, b.tip, b.tree)
	if err != nil {
		return "", err
	}
	var edits []gitops.TreeEntry
	for dir, changes := range waiting {
		if dir != "" && touched[dir] != nil {
			edits = append(edits, newSides(changes)...)
		}
	}
	tree, err := t.git.EditTree(ctx, b.tip, edits)
	if err != nil {
		return "", err
	}
	// The user may push this branch, so it gets nothing that publish would hold back.
	return (&sieve{Trunk: t}).sift(ctx, b.tip, tree)
}

// mergeOutside has git merge the files outside the units, renames included, if
// both sides changed any of them. It returns the edits to make to m's tree.
func (t *Trunk) mergeOutside(ctx context.Context, ours, theirs gitops.OID, m Merged) ([]gitops.TreeEntry, error) {
	if !slices.ContainsFunc(m.Conflicts, func(c Conflict) bool { return c.Outside }) {
		return nil, nil
	}
	res, err := t.git.MergeTree(ctx, gitops.MergeRequest{Ours: ours, Theirs: theirs})
	if err != nil {
		return nil, err
	}
	layouts := t.layouts(ctx, ours, theirs)
	var stuck []string
	for _, c := range res.Conflicts {
		if dir, _ := layouts.FolderOf(c.Path); dir == "" {
			stuck = append(stuck, visible.Exact(c.Path))
		}
	}
	if len(stuck) > 0 {
		return nil, blockedf("your commits and the trunk conflict in %s, outside the units, so no file was changed. Merge them with 'git pull --no-rebase'",
			strings.Join(stuck, ", "))
	}
	units, err := t.changedUnits(ctx, m.Tree, res.Tree)
	edits := newSides(units[""])
	for _, c := range m.Conflicts {
		if e, _ := t.git.Entry(ctx, res.Tree, c.Path); c.Outside {
			edits = append(edits, at(c.Path, e))
		}
	}
	return edits, err
}

// bringConflicts moves the files in which the clone's branch conflicts with the
// trunk to the work tree, the only place where they can be settled.
func (t *Trunk) bringConflicts(ctx context.Context, b *branch, w *workTree, base version, to *move) error {
	for _, c := range b.conflicts {
		own := Conflict{Path: c.Path, Theirs: c.Ours}
		var err error
		if own.Base, err = t.git.Entry(ctx, base.tree, c.Path); err != nil {
			return err
		}
		if own.Ours, err = t.git.Entry(ctx, w.tree, c.Path); err != nil {
			return err
		}
		if c.Ours, _, err = t.mergeFile(ctx, &own); err != nil {
			return err
		}
		merged, clean, err := t.mergeFile(ctx, &c)
		if err != nil {
			return err
		}
		if to.work, err = t.git.EditTree(ctx, to.work, []gitops.TreeEntry{at(c.Path, merged)}); err != nil {
			return err
		}
		to.conflicts = slices.DeleteFunc(to.conflicts, func(other Conflict) bool { return other.Path == c.Path })
		if !clean {
			to.conflicts = append(to.conflicts, c)
		}
	}
	return nil
}
