package trunk

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-evergreen/git-evergreen/gitops"
	"github.com/git-evergreen/git-evergreen/protocol/visible"
	"github.com/git-evergreen/git-evergreen/trunk/digest"
)

// write makes the commit to send. onto is the branch's earlier tip, which it must
// contain, or "". The clone's branch is never among its ancestors.
func (t *Trunk) write(ctx context.Context, out *Outgoing, onto gitops.OID, message string) (err error) {
	parents := versionOf(out.Base)
	if onto != "" {
		if merged, err := t.git.IsAncestor(ctx, onto, out.Base); err != nil {
			return err
		} else if !merged {
			parents = parents.having(onto)
		}
	}
	if local := out.local; local != nil {
		d, err := t.localNews(ctx, out)
		if err != nil {
			return err
		}
		local.message = cmp.Or(message, t.message(d))
		if local.commit, err = t.commit(ctx, local.sent, local.message, local.base.parents...); err != nil {
			return err
		}
		if !out.again && local.sent == out.Tree && slices.Equal(local.base.parents, parents.parents) {
			out.Commit = local.commit
			return nil
		}
		if known, err := t.contains(ctx, parents, local); err != nil {
			return err
		} else if known {
			parents = parents.having(local.commit)
		}
	}
	out.Commit, err = t.commit(ctx, out.Tree, out.Message, parents.parents...)
	return err
}

// localNews says what the work tree adds to the work.
func (t *Trunk) localNews(ctx context.Context, out *Outgoing) (*digest.Digest, error) {
	if t.onlyLocal(ctx, out.local, out.Base, out.Tree) {
		return out.news, nil
	}
	d, err := digest.Outline(ctx, t.git, out.local.base.tree, out.local.sent)
	if err != nil {
		return nil, err
	}
	return t.asNews(ctx, d, out.local.base.tree, out.local.sent)
}

// contains reports whether the remote has all of the local commit's history. If
// not (an offer was refused, or the trunk rewritten), only its content is sent.
func (t *Trunk) contains(ctx context.Context, remote version, local *localWork) (bool, error) {
	if local.onTrunk {
		return true, nil
	}
	for _, id := range local.base.parents {
		if bases, err := t.git.MergeBases(ctx, id, remote.parents...); err != nil || !slices.Equal(bases, []gitops.OID{id}) {
			return false, err
		}
	}
	return true, nil
}

// finish records a commit that has been sent: on the clone's branch, and where
// the work tree's files went with it, on the branch that is checked out. It follows journalPublish.
func (t *Trunk) finish(ctx context.Context, out *Outgoing, route Route) error {
	b, local := out.branch, out.local
	if t.git.MayHaveRefs(baselineRef) {
		b.updates = append(b.updates, gitops.RefUpdate{Name: baselineRef, AnyOld: true})
	}
	if local != nil {
		b.tree = local.merged
		b.version = b.having(local.commit)
	}
	if route == RouteTrunk {
		b.drop(len(b.offers))
		b.version, b.tip = b.having(out.Commit), out.Commit
		// A clone that has always published from its work tree needs no branch.
		b.changed = b.changed || b.old != "" || local != nil && !local.onTrunk
	} else {
		b.offered(out.Commit)
	}
	if local == nil {
		return t.save(ctx, b, "evergreen: publish")
	}
	// A push takes time, in which the user may have committed or left the branch.
	// The files then stay as they are: they merge with what was sent as the same work.
	ref, err := t.headRef(ctx)
	if err != nil {
		return err
	}
	if now, err := t.git.Resolve(ctx, "HEAD"); err != nil {
		return err
	} else if ref != local.ref || now != local.head {
		return t.save(ctx, b, "evergreen: publish")
	}
	if err := t.save(ctx, b, "evergreen: publish", gitops.RefUpdate{Name: ref, New: local.newHead, Old: local.head}); err != nil {
		return fmt.Errorf("the work was sent, but could not be committed here; run 'git evergreen pull': %w", err)
	}
	t.ForgetUndo()
	if err := t.git.Unstage(ctx, local.files); err != nil {
		return fmt.Errorf("the work was sent and committed, but the index is behind; run 'git reset -- %s': %w", visible.Exact(strings.Join(local.files, " ")), err)
	}
	t.dropJournal(publishFile)
	return nil
}

// commitLocally returns the commit that HEAD moves to, and the files that it changes.
func (t *Trunk) commitLocally(ctx context.Context, local *localWork) (gitops.OID, []string, error) {
	changes, err := t.git.DiffTrees(ctx, local.base.tree, local.sent)
	if err != nil {
		return "", nil, err
	}
	edits := map[string]gitops.TreeEntry{}
	for _, c := range changes {
		edits[c.Path] = at(c.Path, c.New)
	}
	// An edit that only takes back one of the user's own commits is no news to the trunk.
	for file := range local.dirty {
		sent, errSent := t.git.Entry(ctx, local.sent, file)
		work, errWork := t.git.Entry(ctx, local.tree, file)
		if errSent == nil && errWork == nil && same(sent, work) {
			edits[file] = at(file, sent)
		}
	}
	files := slices.Sorted(maps.Keys(edits))
	if slices.Contains(local.base.parents, local.head) {
		return local.commit, files, nil
	}
	tree, err := t.git.EditTree(ctx, local.head, slices.Collect(maps.Values(edits)))
	if err != nil {
		return "", nil, err
	}
	head, err := t.commit(ctx, tree, local.message, local.head, local.commit)
	return head, files, err
}

// Prepare does all of Publish that needs no network, against the trunk as it
// was last fetched. Unless the result is Empty, its Commit is ready to travel
// by another route; call Offered once it has.
func (t *Trunk) Prepare(ctx context.Context, req PublishRequest) (*Outgoing, error) {
	unlock, err := t.exclusive(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := t.name(ctx); err != nil {
		return nil, err
	}
	if req.DryRun {
		t = t.dry()
	}
	b, err := t.refresh(ctx, true, nil)
	if err != nil {
		return nil, err
	}
	if err := t.resumePublish(ctx, b); err != nil {
		return nil, err
	}
	out, err := t.plan(ctx, b, req)
	if err != nil || out.Empty {
		return out, err
	}
	var onto gitops.OID // an earlier offer, so that a verdict on this one covers it
	if len(b.offers) > 0 {
		last := b.offers[len(b.offers)-1].ID
		if out.Repeat, err = t.sameTree(ctx, last, out.Tree); err != nil || out.Repeat {
			out.Commit = last
			return out, err
		}
		onto = last
	}
	return out, t.write(ctx, out, onto, req.Message)
}

// Offered records that a prepared commit has left, so that a later pull sees it
// land or be refused.
func (t *Trunk) Offered(ctx context.Context, out *Outgoing) error {
	if out.Empty || out.Repeat {
		return nil
	}
	unlock, err := t.exclusive(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := t.journalPublish(ctx, out.local); err != nil {
		return err
	}
	return t.finish(ctx, out, RouteMail)
}
