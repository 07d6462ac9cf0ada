package trunk

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/git-evergreen/git-evergreen/gitops"
	"github.com/git-evergreen/git-evergreen/protocol/secret"
	"github.com/git-evergreen/git-evergreen/trunk/notes"
	"github.com/git-evergreen/git-evergreen/trunk/repo"
)

// UnreachableError means that git could not talk to the remote.
type UnreachableError struct {
	Remote string
	Err    error
}

func (e *UnreachableError) Error() string {
	cause := secret.Redact(e.Err.Error())
	if gitops.NeedsCredentials(e.Err) {
		return fmt.Sprintf("%s asks for a password or key, and git-evergreen never prompts. Nothing was lost. "+
			"Set up a credential helper or an ssh agent so that 'git fetch' asks nothing, and run this again.\n%s", e.Remote, cause)
	}
	return fmt.Sprintf("cannot reach the remote %s. Nothing was lost. Check the network and 'git remote -v', and run this again.\n%s", e.Remote, cause)
}

func (e *UnreachableError) Unwrap() error { return e.Err }

// RefusedError is a push that the remote, or a hook, does not allow.
type RefusedError struct {
	Remote, Branch, Reason string
	Denied                 bool // the user may push nothing there
}

func (e *RefusedError) Error() string {
	next := "Your work is still in this clone; ask for the right to push, or send it with 'git evergreen notify'."
	if strings.Contains(e.Reason, gitops.HookDeclined) {
		return fmt.Sprintf("your pre-push hook refused the push to %s. Your work is still in this clone; see to what the hook says, and run this again.\n%s", e.Branch, secret.Redact(e.Reason))
	}
	if strings.Contains(e.Reason, "'refs/heads/evergreen' exists") {
		next = "A branch named evergreen stands in the way; rename it on the remote."
	}
	return fmt.Sprintf("%s refused the push to %s. %s\n%s", e.Remote, e.Branch, next, secret.Redact(e.Reason))
}

// Fetch fetches the trunk, this clone's branch there, the notes and any further
// refspecs in one exchange, and returns the trunk's tip.
func (t *Trunk) Fetch(ctx context.Context, refspecs ...string) (gitops.OID, error) {
	if t.Remote == "" {
		return "", ErrNoRemote
	}
	if err := t.confirmBranch(ctx); err != nil {
		return "", err
	}
	refspecs = append(refspecs, "+refs/heads/"+t.Branch+":"+t.mirror+t.Branch, notes.Refspec(t.Remote))
	if t.clone.Name != "" { // as a glob, because the branch need not exist
		refspecs = append(refspecs, "+refs/heads/"+t.offerBranch()+"*:"+t.mirror+t.offerBranch()+"*")
	}
	var err error
	for try := range 4 { // an editor's background fetch may hold the same refs
		err = t.git.Fetch(ctx, gitops.FetchRequest{Remote: t.Remote, Refspecs: refspecs, Prune: true})
		if !strings.Contains(gitops.Stderr(err), "cannot lock ref") || pause(ctx, try) != nil {
			break
		}
	}
	switch {
	case gitops.IsMissingRef(err) && strings.HasSuffix(gitops.Stderr(err), "refs/heads/"+t.Branch):
		head, _ := t.git.RemoteHead(ctx, t.Remote) // only for a better message
		return "", &NoBranchError{t.Remote, t.Branch, head}
	case gitops.IsMissingRef(err), gitops.IsDiskFull(err), gitops.IsReadOnly(err) && !gitops.NeedsCredentials(err):
		return "", err
	case err != nil:
		return "", &UnreachableError{t.Remote, err}
	}
	if !t.dryRun {
		if _, err := t.notes.Unite(ctx, t.Remote); err != nil {
			return "", fmt.Errorf("take in the notes: %w", err)
		}
	}
	return t.Tip(ctx)
}

// confirmBranch asks the remote for its default branch where the clone gives no
// sign of it, as in a clone of one feature branch.
func (t *Trunk) confirmBranch(ctx context.Context) error {
	if !t.guessed {
		return nil
	}
	t.guessed = false
	if tip, err := t.Tip(ctx); err != nil || tip != "" && (t.Branch == "main" || t.Branch == "master") {
		return err
	}
	head, err := t.git.RemoteHead(ctx, t.Remote)
	if err != nil {
		return &UnreachableError{t.Remote, err}
	}
	if gitops.ValidBranch(head) {
		t.Branch = head
	}
	return nil
}

// fetched returns the tip, after a fetch unless offline.
func (t *Trunk) fetched(ctx context.Context, offline bool) (gitops.OID, error) {
	if !offline {
		return t.Fetch(ctx)
	}
	tip, err := t.Tip(ctx)
	switch {
	case t.Remote == "":
		return "", ErrNoRemote
	case tip == "" && err == nil:
		return "", fmt.Errorf("this clone has never fetched %s; run 'git evergreen pull'", t.Name())
	}
	return tip, err
}

func (t *Trunk) offerBranch() string { return BranchPrefix + t.clone.Name }

// A rejection is a push that did not go through, for a reason that only the
// next fetch can tell: a lost race, or a rule.
type rejection struct {
	RefusedError
	seen gitops.OID // the branch's tip that the push was built on
}

// push sends one commit to one branch.
func (t *Trunk) push(ctx context.Context, remote, branch string, commit, seen gitops.OID) (*rejection, error) {
	statuses, err := t.git.Push(ctx, gitops.PushRequest{Remote: remote, Refspecs: []string{string(commit) + ":refs/heads/" + branch}})
	switch {
	case gitops.PushDenied(err):
		return &rejection{RefusedError{remote, branch, gitops.Stderr(err), true}, seen}, nil
	case err != nil:
		return nil, &UnreachableError{repo.PublicAddress(remote), err}
	case statuses[0].Rejected:
		return &rejection{RefusedError{Remote: remote, Branch: branch, Reason: statuses[0].Reason}, seen}, nil
	case remote != t.Remote:
		return nil, nil
	}
	// Git keeps the tracking ref in step, except in a single-branch clone.
	if now, err := t.git.Resolve(ctx, t.mirror+branch); err != nil || now != seen {
		return nil, err
	}
	return nil, t.git.UpdateRefs(ctx, "evergreen: push", gitops.RefUpdate{Name: t.mirror + branch, New: commit, AnyOld: true})
}

// A race counts the attempts at one push.
type race struct{ tries, unexplained int }

const maxTries = 60

// lost reports whether a rejection was a lost race, given the branch's tip
// after another fetch. A rule can hide behind a busy branch, and a lock can be
// lost to a push that then fails, so each explanation is believed only so often.
func (r *race) lost(rej *rejection, now gitops.OID) bool {
	plainly := false
	for _, sign := range []string{"fetch first", "non-fast-forward", "failed to update ref", "cannot lock ref", "failed to lock", "incorrect old value"} {
		plainly = plainly || strings.Contains(rej.Reason, sign)
	}
	moved := now != rej.seen
	if plainly != moved {
		r.unexplained++
	}
	return !rej.Denied && (plainly && moved || plainly != moved && r.unexplained <= 5)
}

// wait spaces the attempts out, and ends them.
func (r *race) wait(ctx context.Context, rej *rejection) error {
	if r.tries++; r.tries >= maxTries {
		return fmt.Errorf("%s moved %d times while this clone tried to push. Nothing was lost; run this again", rej.Branch, maxTries)
	}
	return pause(ctx, r.tries)
}

// pause draws from the process's own randomness: clones given the same seed
// would otherwise collide again in step.
func pause(ctx context.Context, try int) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(rand.N(min(40*time.Millisecond<<min(try, 6), 1500*time.Millisecond))):
		return nil
	}
}

// PushTrunk pushes the commit that build makes on top of tip, and after each
// lost race fetches and builds again. build may return "" to push nothing.
func (t *Trunk) PushTrunk(ctx context.Context, tip gitops.OID, build func(tip gitops.OID) (gitops.OID, error)) (gitops.OID, error) {
	if err := t.requireConsent(ctx); err != nil {
		return "", err
	}
	var attempts race
	for {
		commit, err := build(tip)
		if commit == "" || err != nil {
			return "", err
		}
		rej, err := t.push(ctx, t.Remote, t.Branch, commit, tip)
		if rej == nil {
			return commit, err
		}
		if err := attempts.wait(ctx, rej); err != nil {
			return "", err
		}
		if tip, err = t.Fetch(ctx); err != nil {
			return "", err
		}
		if !attempts.lost(rej, tip) {
			return "", &rej.RefusedError
		}
	}
}

// PushBranch pushes a commit to a branch whose tip was seen ("" for a new one). remote is the
// trunk's, or the address of a fork of it. A push that does not go through is a *RefusedError.
func (t *Trunk) PushBranch(ctx context.Context, remote, branch string, commit, seen gitops.OID) error {
	if err := t.requireConsent(ctx); err != nil {
		return err
	}
	rej, err := t.push(ctx, remote, branch, commit, seen)
	if rej != nil {
		rej.Remote = repo.PublicAddress(remote)
		return &rej.RefusedError
	}
	return err
}

// NotesPolicy says which records may leave, given the commits that the receiver has. It adds a
// warning for each that stays back for a credential.
func (t *Trunk) NotesPolicy(warnings *[]string, published ...gitops.OID) notes.Policy {
	return notes.Policy{
		Published: published, Remote: t.Remote, Outcomes: t.Settings.Share.Outcomes,
		Held: func(e notes.Entry, found secret.Finding) {
			*warnings = append(*warnings, fmt.Sprintf("a record in the %s notes stays back: it holds what looks like a %s", e.Kind, found.Kind))
		},
	}
}

// PushNotes sends the records that may leave, given the commits that the remote
// has. Records that stay back or are refused give warnings, not an error.
func (t *Trunk) PushNotes(ctx context.Context, published ...gitops.OID) (sent int, warnings []string, err error) {
	filter := t.notes.Filter(t.NotesPolicy(&warnings, published...))
	if t.dryRun {
		unsent, err := t.notes.Unsent(ctx, t.Remote, filter)
		return len(unsent), warnings, err
	}
	if err := t.requireConsent(ctx); err != nil {
		return 0, nil, err
	}
	sent, err = t.notes.Push(ctx, t.Remote, filter)
	if refused := new(notes.RefusedError); errors.As(err, &refused) || gitops.PushDenied(err) {
		return sent, append(warnings, secret.Redact(err.Error())), nil
	}
	return sent, warnings, err
}
