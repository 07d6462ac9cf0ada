package trunk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/git-evergreen/git-evergreen/gitops"
	"github.com/git-evergreen/git-evergreen/protocol/secret"
	"github.com/git-evergreen/git-evergreen/protocol/unit"
	"github.com/git-evergreen/git-evergreen/trunk/forge"
	"github.com/git-evergreen/git-evergreen/trunk/repo"
)

// Route is the way that work takes to the trunk.
type Route string

// The routes.
const (
	RouteTrunk  Route = "trunk"
	RouteBranch Route = "branch"
	RouteMail   Route = "mail"
	RouteNone   Route = "none"
)

// PublishRequest asks for the clone's work to be sent.
type PublishRequest struct {
	Branch  bool // by pull request, even where a push to the trunk is allowed
	Here    bool // with the work tree's unit files, on whatever branch
	Again   bool // with the work that was refused
	DryRun  bool
	Message string
	// Unattended marks a run that no person asked for.
	Unattended bool

	lookOnly bool
}

// PublishResult says what was sent. Its text is safe to print.
type PublishResult struct {
	Route       Route      `json:"route"`
	Branch      string     `json:"branch"` // on the remote
	Commit      gitops.OID `json:"commit"`
	PullRequest string     `json:"pull_request"` // its address
	Entries     []string   `json:"entries"`

	Remote  string `json:"remote"`
	Summary string `json:"summary"`
	// Why is the reason for the branch route.
	Why string `json:"why"`
	// OpenAt is the page on which to open the request, where that is left to the user.
	OpenAt string `json:"open_at"`
	// Outbox is the mail, if it has not gone out yet; OpenAt may then open a draft of it.
	Outbox string `json:"outbox,omitempty"`
	// Waiting says that an earlier offer is still open.
	Waiting  bool         `json:"waiting"`
	Notes    int          `json:"notes"` // records sent
	Held     []Held       `json:"held"`
	Settled  []Settlement `json:"settled"`
	Warnings []string     `json:"warnings"`
	DryRun   bool         `json:"dry_run"`
}

// publication is one run of Publish.
type publication struct {
	*Trunk
	req      PublishRequest
	requests *requests
	race     race
	rejected *rejection // the last push, if it failed
	refusal  string     // why the trunk itself takes no push
	forked   bool
	started  bool // it has tried to start the trunk
}

// Publish sends the clone's work to the trunk, or to its branch on the remote.
// If a later step fails, the result still says what was sent.
func (t *Trunk) Publish(ctx context.Context, req PublishRequest) (*PublishResult, error) {
	if t.roleErr != nil {
		return nil, unit.Inputf("%v", t.roleErr)
	}
	var warnings []string
	err := t.requireConsent(ctx)
	if refused, ok := errors.AsType[*repo.ConsentError](err); ok && req.DryRun {
		warnings = append(warnings, "a real run would stop: "+refused.Why+"; see 'git evergreen contribute'")
	} else if err != nil {
		return nil, err
	}
	unlock, err := t.exclusive(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if req.DryRun {
		dry, done, err := t.Rehearse(ctx, false)
		if err != nil {
			return nil, err
		}
		defer done()
		t = dry
	} else if err := t.name(ctx); err != nil {
		return nil, err
	}
	p := &publication{Trunk: t, req: req, requests: t.requests(ctx, false)}
	for {
		res, err := p.attempt(ctx)
		if res != nil {
			res.Warnings = orEmpty(append(warnings, res.Warnings...))
		}
		if res != nil || err != nil {
			return res, err
		}
	}
}

// name gives the clone its name, if it has none yet.
func (t *Trunk) name(ctx context.Context) (err error) {
	if t.clone.Name == "" {
		t.git.ForgetConfig() // another run may have named it while this one waited
		t.clone.Name, err = repo.CloneName(ctx, t.git, t.opts.At.Rand)
	}
	return err
}

// attempt fetches, plans and pushes once. It returns nothing if it is to be repeated.
func (p *publication) attempt(ctx context.Context) (*PublishResult, error) {
	b, err := p.refresh(ctx, false, p.requests)
	if _, missing := errors.AsType[*NoBranchError](err); missing && !p.started {
		p.started = true
		if err = p.startTrunk(ctx, err); errors.Is(err, errTrunkWouldStart) {
			return &PublishResult{
				Route: RouteTrunk, Remote: p.Remote, Branch: p.Branch, Summary: "every unit, as the remote is empty",
				Entries: []string{}, Held: []Held{}, Settled: []Settlement{}, DryRun: true,
			}, nil
		}
	}
	if b == nil || err != nil {
		return nil, err
	}
	if again, err := p.judgeRejection(ctx, b); again || err != nil {
		return nil, err
	}
	if err := p.resumePublish(ctx, b); err != nil {
		return nil, err
	}
	out, err := p.plan(ctx, b, p.req)
	if err != nil {
		return nil, err
	}
	res := &PublishResult{
		Route: RouteNone, Remote: p.Remote, Entries: []string{}, DryRun: p.dryRun,
		Held: out.Held, Settled: out.Settled, Warnings: out.Warnings,
	}
	news := !out.Empty
	if b.open() { // even taking all of it back is news
		repeat, err := p.sameTree(ctx, b.remote, out.Tree)
		if err != nil {
			return nil, err
		}
		news, res.Waiting = !repeat, repeat
	}
	if !news {
		res.Held = append(res.Held, out.ignored...)
		res.Warnings = append(res.Warnings, p.featureEdits(ctx)...)
		err = p.save(ctx, b, "evergreen: publish")
	} else if sent, sendErr := p.send(ctx, out, res); !sent {
		return nil, sendErr
	} else {
		err = sendErr
	}
	if err != nil {
		return res, err
	}
	notesErr := p.sendNotes(ctx, out, res)
	if res.Route == RouteBranch || res.Waiting {
		err = p.request(ctx, out, res)
	} else {
		res.Warnings = append(res.Warnings, p.requests.warnings()...)
	}
	return res, cmp.Or(err, notesErr)
}

// judgeRejection decides, now that the remote has been fetched again, what the
// last rejected push means. It reports whether to start over.
func (p *publication) judgeRejection(ctx context.Context, b *branch) (again bool, err error) {
	rej := p.rejected
	p.rejected = nil
	switch {
	case rej == nil:
	case rej.Branch == p.Branch:
		if !p.race.lost(rej, b.tip) {
			p.refusal, p.race = "the trunk refused the push: "+lastLine(rej.Reason), race{}
		}
	case p.race.lost(rej, b.remote):
	case rej.Denied && !p.forked && p.requests != nil && p.requests.client != nil:
		p.forked = true
		return true, p.requests.useFork(ctx)
	default:
		rej.Remote = repo.PublicAddress(rej.Remote)
		return false, &rej.RefusedError
	}
	return false, nil
}

func lastLine(text string) string {
	return secret.Redact(strings.TrimPrefix(text[strings.LastIndex(text, "\n")+1:], "remote: "))
}

// send chooses the route and pushes. It reports false if nothing has left.
func (p *publication) send(ctx context.Context, out *Outgoing, res *PublishResult) (sent bool, err error) {
	b := out.branch
	why, access := p.whyByBranch(ctx, out)
	res.Entries, res.Summary, res.Why = orEmpty(out.news.IDs()), out.news.Summary(), why
	remote, seen, onto := p.Remote, b.tip, gitops.OID("")
	if res.Route, res.Branch = RouteTrunk, p.Branch; why != "" {
		res.Route, res.Branch = RouteBranch, p.offerBranch()
		remote, seen, onto = cmp.Or(p.fork(ctx).URL, remote), b.remote, b.remote
	}
	if p.dryRun {
		if p.clone.Name == "" && why != "" {
			res.Branch += "<clone>"
		}
		return true, nil
	}
	// The user may have deleted the fork since the last offer.
	if access == forge.AccessRead && !p.forked && (remote == p.Remote || !b.open()) {
		p.forked = true
		return false, p.requests.useFork(ctx)
	}
	if p.req.Unattended {
		if err := p.needsNoHook(ctx, out); err != nil {
			return false, err
		}
	}
	if err := p.write(ctx, out, onto, p.req.Message); err != nil {
		return false, err
	}
	if err := p.journalPublish(ctx, out.local); err != nil {
		return false, err
	}
	if p.rejected, err = p.push(ctx, remote, res.Branch, out.Commit, seen); err != nil {
		return false, err
	} else if p.rejected != nil {
		p.dropJournal(publishFile)
		return false, p.race.wait(ctx, p.rejected)
	}
	if remote != p.Remote {
		res.Remote = repo.PublicAddress(remote)
		b.updates = append(b.updates, gitops.RefUpdate{Name: forkRefs + p.clone.Name, New: out.Commit, AnyOld: true})
	}
	res.Commit = out.Commit
	return true, p.finish(ctx, out, res.Route)
}

func (p *publication) sendNotes(ctx context.Context, out *Outgoing, res *PublishResult) error {
	if p.fork(ctx).URL != "" && res.Route != RouteTrunk {
		return nil // the trunk's repository takes no push from this user
	}
	published := versionOf(out.Base).having(out.branch.remote, res.Commit).parents
	sent, warnings, err := p.PushNotes(ctx, published...)
	res.Notes, res.Warnings = sent, append(res.Warnings, warnings...)
	if err != nil {
		return fmt.Errorf("send the notes (the next publish tries again): %w", err)
	}
	return nil
}

// request opens or updates the pull request, also where an earlier run pushed
// the branch and then failed to.
func (p *publication) request(ctx context.Context, out *Outgoing, res *PublishResult) error {
	if res.Waiting {
		res.Branch, res.Commit = p.offerBranch(), out.branch.remote
		if res.PullRequest = p.requests.openURL(ctx); res.PullRequest != "" {
			return nil
		}
	}
	if p.dryRun {
		return nil
	}
	res.OpenAt = forge.NewRequestURL(p.RemoteURL(ctx), p.Branch, p.offerBranch())
	if p.requests == nil || p.Settings.Legacy.NoPullRequest {
		return nil
	}
	if p.opts.Cover != nil {
		p.opts.Cover(ctx, out.Digest, res.Commit)
	}
	title, _, _ := strings.Cut(out.Message, "\n")
	url, created, err := p.requests.propose(ctx, title, out.Digest)
	if err != nil {
		return fmt.Errorf("your work is safe on the branch %s, but it has no up-to-date pull request; the next publish tries again: %w", p.offerBranch(), err)
	}
	if res.PullRequest, res.OpenAt = url, ""; created && res.Waiting {
		res.Route, res.Waiting, res.Entries, res.Summary = RouteBranch, false, orEmpty(out.news.IDs()), out.news.Summary()
	}
	return nil
}
