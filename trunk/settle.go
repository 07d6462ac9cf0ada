package trunk

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/git-evergreen/git-evergreen/gitops"
	"github.com/git-evergreen/git-evergreen/protocol/record"
	"github.com/git-evergreen/git-evergreen/protocol/unit"
	"github.com/git-evergreen/git-evergreen/protocol/visible"
	"github.com/git-evergreen/git-evergreen/trunk/digest"
	"github.com/git-evergreen/git-evergreen/trunk/forge"
	"github.com/git-evergreen/git-evergreen/trunk/notes"
)

// Outcome is what became of an offer.
type Outcome string

// The outcomes.
const (
	Landed  Outcome = "landed"
	Refused Outcome = "refused" // all of it, or the parts named
)

// Settlement tells the sender what became of an offer. Its text is safe to print.
type Settlement struct {
	Offer   gitops.OID `json:"offer"`
	Outcome Outcome    `json:"outcome"`
	Refused []string   `json:"refused"` // entries and files
	Why     string     `json:"why"`

	taken  []string
	review string // the id of a review that could be matched only by its entries
}

// settledReviewKey lists the reviews that were matched by their entries, so
// that each settles one offer and not the same entries offered again.
const settledReviewKey = "evergreen.settledReview"

// settle finds the offers that have landed or were refused, and makes them
// parents of the branch, so that merging the clone's work leaves them out.
func (t *Trunk) settle(ctx context.Context, b *branch, requests *requests) error {
	if len(b.offers) == 0 {
		return nil
	}
	verdicts, err := t.verdicts(ctx, b, requests)
	if err != nil {
		return err
	}
	done := 0
	for i, offer := range slices.Backward(b.offers) {
		s, judged := verdicts[i]
		if !judged && done > 0 {
			continue // a later offer holds all of it
		}
		if !judged {
			if landed, err := t.Landed(ctx, offer.ID, b.tip); err != nil {
				return err
			} else if !landed {
				continue
			}
			s.Outcome = Landed
		}
		s.Offer, s.Refused = offer.ID, []string{}
		if s.Outcome == Refused {
			if err := t.keepRefused(ctx, b, &s); err != nil {
				return err
			}
		}
		b.settled = append(b.settled, s)
		done = max(done, i+1)
	}
	for _, offer := range b.offers[:done] {
		b.version, b.changed = b.having(offer.ID), true
	}
	b.drop(done)
	return nil
}

// verdicts returns what the reviews and the forge say, by the offer's index. A
// review knows more than a request's state, so it comes last.
func (t *Trunk) verdicts(ctx context.Context, b *branch, requests *requests) (map[int]Settlement, error) {
	verdicts := map[int]Settlement{}
	for _, r := range slices.Backward(requests.list(ctx)) {
		if r.State == forge.StateOpen {
			continue
		}
		if i := t.newestIn(ctx, b, t.requestHead(ctx, r)); i >= 0 && r.State == forge.StateMerged {
			verdicts[i] = Settlement{Outcome: Landed}
		} else if i >= 0 {
			verdicts[i] = Settlement{Outcome: Refused, Why: "the pull request was closed: " + visible.Exact(r.URL)}
		}
	}
	reviews, err := notes.Select[record.Review](ctx, t.notes, notes.Reviews, record.TypeReview)
	for _, r := range reviews {
		s := Settlement{Outcome: Landed, Why: visible.Exact(r.Why), taken: r.Taken}
		if len(r.Refused) > 0 || len(r.Taken) == 0 {
			s.Outcome = Refused
		}
		i := slices.IndexFunc(b.offers, func(ref gitops.Ref) bool { return string(ref.ID) == r.Offer })
		if i < 0 && r.From == t.clone.Name && isFullID(r.Offer) {
			if id, _ := t.git.Resolve(ctx, r.Offer); id != "" {
				i = t.newestIn(ctx, b, id)
			} else if t.namesOurEntries(ctx, b, r) {
				i, s.review = len(b.offers)-1, r.ID
			}
		}
		if i >= 0 {
			verdicts[i] = s
		}
	}
	return verdicts, err
}

func isFullID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// newestIn returns the index of the newest offer that a commit contains, or -1.
func (t *Trunk) newestIn(ctx context.Context, b *branch, commit gitops.OID) int {
	if i := slices.IndexFunc(b.offers, func(ref gitops.Ref) bool { return ref.ID == commit }); i >= 0 || commit == "" {
		return i
	}
	// Most verdicts are on older offers, which hold not even the first of these.
	found := -1
	for i, offer := range b.offers {
		if has, _ := t.git.IsAncestor(ctx, offer.ID, commit); has {
			found = i
		} else if found < 0 {
			break
		}
	}
	return found
}

// requestHead returns the commit at which a request ended. A workflow may have
// moved the branch and the forge deleted it since; the request's own ref stays.
func (t *Trunk) requestHead(ctx context.Context, r forge.Request) gitops.OID {
	if !isFullID(r.Head) {
		return ""
	}
	if id, _ := t.git.Resolve(ctx, r.Head); id != "" {
		return id
	}
	_ = t.git.Fetch(ctx, gitops.FetchRequest{Remote: t.Remote, Refspecs: []string{r.Ref()}}) // without it, content decides
	id, _ := t.git.Resolve(ctx, r.Head)
	return id
}

// namesOurEntries matches a review of a commit that this clone never saw.
func (t *Trunk) namesOurEntries(ctx context.Context, b *branch, r record.Review) bool {
	cfg, err := t.git.Config(ctx)
	if err != nil || slices.Contains(cfg.All(settledReviewKey), r.ID) {
		return false
	}
	offer := b.offers[len(b.offers)-1].ID
	c, err := t.git.ReadCommit(ctx, offer)
	if err != nil || len(c.Parents) == 0 {
		return false
	}
	d, err := digest.Outline(ctx, t.git, c.Parents[0], offer)
	return err == nil && slices.ContainsFunc(d.IDs(), func(id string) bool { return names(r.Taken, id) || names(r.Refused, id) })
}

func (t *Trunk) rememberReviews(ctx context.Context, settled []Settlement) (err error) {
	for _, s := range settled {
		if s.review != "" {
			err = cmp.Or(err, t.git.AddConfig(ctx, gitops.Local, settledReviewKey, s.review))
		}
	}
	return err
}

// names reports whether a review's list has the ID, bare or as unit:ID.
func names(list []string, id string) bool {
	return id != "" && slices.ContainsFunc(list, func(item string) bool { return item == id || strings.HasSuffix(item, ":"+id) })
}

// Landed reports whether the trunk has taken an offer: it contains the commit,
// or at some point held all of its changes, as after a squash. What the trunk
// did with them afterwards makes no difference.
func (t *Trunk) Landed(ctx context.Context, offer, tip gitops.OID) (bool, error) {
	base, err := t.common(ctx, offer, versionOf(tip))
	if err != nil || base.parents[0] == offer {
		return err == nil, err
	}
	changes, err := t.git.DiffTrees(ctx, base.tree, offer)
	if err != nil || len(changes) == 0 {
		return err == nil, err
	}
	args := []string{"--first-parent", "--reverse", string(tip), "^" + string(offer), "--"}
	for _, c := range changes[:min(len(changes), 50)] {
		args = append(args, c.Path)
	}
	commits, err := t.git.RevList(ctx, args...)
	if err != nil {
		return false, err
	}
	for _, commit := range commits {
		if holds, err := t.holdsAll(ctx, commit, changes); holds || err != nil {
			return holds, err
		}
	}
	return false, nil
}

// holdsAll reports whether merging the changes into a commit would change nothing.
func (t *Trunk) holdsAll(ctx context.Context, commit gitops.OID, changes []gitops.Change) (bool, error) {
	for _, change := range changes {
		c := Conflict{Path: change.Path, Base: change.Old, Ours: change.New}
		var err error
		if c.Theirs, err = t.git.Entry(ctx, commit, c.Path); err != nil {
			return false, err
		}
		c.Ours, c.Theirs = c.Theirs, c.Ours // so that the commit's layout is the one that is kept
		merged, clean, err := t.mergeFile(ctx, &c)
		if err != nil || !clean {
			return false, err
		}
		if !same(merged, c.Ours) && !(path.Base(c.Path) == unit.StateFile && t.sameButCounts(ctx, merged, c.Ours)) && !t.sameLines(ctx, merged, c.Ours) {
			return false, nil
		}
	}
	return true, nil
}

// sameLines forgives another order: whoever squashed an offer by hand may have
// put its entries elsewhere in the log than the driver would.
func (t *Trunk) sameLines(ctx context.Context, a, b gitops.TreeEntry) bool {
	var lines [2][]string
	for i, e := range []gitops.TreeEntry{a, b} {
		data, err := t.git.ReadBlob(ctx, e.ID)
		if err != nil {
			return false
		}
		lines[i] = strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
		slices.Sort(lines[i])
	}
	return a.Mode == b.Mode && slices.Equal(lines[0], lines[1])
}
