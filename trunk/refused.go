package trunk

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/git-evergreen/git-evergreen/gitops"
	"github.com/git-evergreen/git-evergreen/protocol/entry"
	"github.com/git-evergreen/git-evergreen/trunk/digest"
)

// keepRefused stores the part of an offer that the trunk did not take, as one
// commit whose difference from its parent is exactly that work. An offer of
// which nothing is left has landed after all.
func (t *Trunk) keepRefused(ctx context.Context, b *branch, s *Settlement) error {
	offer, err := t.git.ReadCommit(ctx, s.Offer)
	if err != nil {
		return err
	}
	base, err := t.common(ctx, s.Offer, versionOf(b.tip))
	if err != nil {
		return err
	}
	if base.parents[0] == s.Offer { // the trunk has the commit, and still not all of its work
		if base.tree, err = t.baseOfMerged(ctx, offer, b.tip); err != nil {
			return err
		}
	} else if landed, err := t.Landed(ctx, s.Offer, b.tip); err != nil || landed && len(s.taken) == 0 {
		s.Outcome, s.Why = Landed, "" // squashed by hand, and the request closed
		return err
	}
	work, err := t.withoutEntries(ctx, base.tree, s.Offer, func(_ string, e *entry.Entry) bool { return names(s.taken, string(e.ID)) })
	if err != nil {
		return err
	}
	m, err := t.MergeTrees(ctx, base.tree, work, b.tip)
	if err != nil {
		return err
	}
	parent, tree := b.tip, m.Tree
	if len(m.Conflicts) > 0 { // keep it as it was written
		parent, tree = base.parents[0], work
	}
	d, err := digest.Outline(ctx, t.git, parent, tree)
	if err != nil {
		return err
	}
	if s.Refused = d.Parts(); len(s.Refused) == 0 {
		s.Outcome = Landed
		return nil
	}
	return t.addRefused(ctx, b, s, parent, tree)
}

// baseOfMerged returns the trunk as it was before it merged an offer, as far as
// the offer knew it.
func (t *Trunk) baseOfMerged(ctx context.Context, offer gitops.Commit, tip gitops.OID) (gitops.OID, error) {
	line, err := t.git.RevList(ctx, "--first-parent", string(tip), "^"+string(offer.ID))
	if err != nil || len(line) == 0 {
		return offer.ID, err
	}
	first, err := t.git.ReadCommit(ctx, line[len(line)-1])
	if err != nil || len(first.Parents) == 0 {
		return offer.ID, err
	}
	return first.Parents[0], nil
}

// setAside keeps edits to a unit that the trunk has removed.
func (t *Trunk) setAside(ctx context.Context, b *branch, commit gitops.OID, orphans []Conflict) error {
	var edits []gitops.TreeEntry
	for _, c := range orphans {
		edits = append(edits, at(c.Path, c.Base))
	}
	before, err := t.git.EditTree(ctx, commit, edits)
	if err != nil {
		return err
	}
	parent, err := t.git.CommitTree(ctx, gitops.CommitRequest{Tree: before, Message: "evergreen: before the work that was set aside", Scratch: true})
	if err != nil {
		return err
	}
	d, err := digest.Outline(ctx, t.git, parent, commit)
	if err != nil {
		return err
	}
	s := Settlement{Offer: commit, Outcome: Refused, Refused: d.Parts(), Why: "the trunk has removed the unit"}
	b.settled, b.changed = append(b.settled, s), true
	return t.addRefused(ctx, b, &s, parent, commit)
}

func (t *Trunk) addRefused(ctx context.Context, b *branch, s *Settlement, parent, tree gitops.OID) error {
	tree, err := t.git.TreeOf(ctx, tree)
	if err != nil {
		return err
	}
	commit, err := t.git.CommitTree(ctx, gitops.CommitRequest{
		Tree: tree, Parents: []gitops.OID{parent}, Message: "refused: " + cmp.Or(s.Why, "no reason given"), Scratch: true,
	})
	b.updates = append(b.updates, gitops.RefUpdate{Name: refusedRefs + s.Offer.Short(), New: commit, AnyOld: true})
	return err
}

// refusal is stored refused work: the difference between two commits.
type refusal struct {
	ref      string
	from, to gitops.OID
}

// refusals lists the refused work, with what b is about to add or remove. b may be nil.
func (t *Trunk) refusals(ctx context.Context, b *branch) (list []refusal, err error) {
	var refs []gitops.Ref
	if t.git.MayHaveRefs(refusedRefs) {
		if refs, err = t.git.Refs(ctx, refusedRefs); err != nil {
			return nil, err
		}
	}
	if b != nil {
		for _, u := range b.updates {
			refs = slices.DeleteFunc(refs, func(ref gitops.Ref) bool { return ref.Name == u.Name })
			if path.Dir(u.Name)+"/" == refusedRefs && u.New != "" {
				refs = append(refs, gitops.Ref{Name: u.Name, ID: u.New})
			}
		}
	}
	for _, ref := range refs {
		c, err := t.git.ReadCommit(ctx, ref.ID)
		if err != nil {
			return nil, err
		}
		if len(c.Parents) > 0 {
			list = append(list, refusal{ref.Name, c.Parents[0], c.ID})
		}
	}
	return list, nil
}

// offerAgain puts the refused work back on the branch. Work that no longer fits
// the trunk stays where it is, with a warning.
func (t *Trunk) offerAgain(ctx context.Context, b *branch) (warnings []string, err error) {
	list, err := t.refusals(ctx, b)
	for _, r := range list {
		m, err := t.MergeTrees(ctx, r.from, r.to, b.tree)
		if err != nil {
			return nil, err
		}
		if len(m.Conflicts) > 0 {
			warnings = append(warnings, "refused work on "+m.Conflicts[0].String()+" no longer fits the trunk; see it with 'git show "+r.ref+"'")
			continue
		}
		b.tree, b.changed = m.Tree, true
		b.updates = slices.DeleteFunc(b.updates, func(u gitops.RefUpdate) bool { return u.Name == r.ref })
		b.updates = append(b.updates, gitops.RefUpdate{Name: r.ref, AnyOld: true})
	}
	return warnings, err
}

// refusedEntries returns a test for entries that were refused. History keeps
// them out of an offer, but a rebase copies a commit and so hides its history.
func (t *Trunk) refusedEntries(ctx context.Context, b *branch) (func(dir string, e *entry.Entry) bool, error) {
	list, err := t.refusals(ctx, b)
	known := map[[3]string]bool{}
	for _, r := range list {
		added, err := t.addedEntries(ctx, r.from, r.to, "")
		if err != nil {
			return nil, err
		}
		var moves unitMoves
		if slices.ContainsFunc(added, func(e Placed) bool { return !t.hasUnit(ctx, b.tree, e.Dir) }) {
			if moves, err = digest.MovedUnits(ctx, t.git, r.to, b.tree); err != nil {
				return nil, err
			}
		}
		for _, e := range added {
			known[[3]string{e.Dir, e.Key(), e.Title}] = true
			known[[3]string{moves.to(e.Dir), e.Key(), e.Title}] = true
		}
	}
	if len(known) == 0 {
		return nil, err
	}
	return func(dir string, e *entry.Entry) bool { return known[[3]string{dir, e.Key(), e.Title}] }, nil
}
