package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-evergreen/git-evergreen/protocol/practice/client"
	"github.com/git-evergreen/git-evergreen/protocol/practice/shift"
	"github.com/git-evergreen/git-evergreen/protocol/unit"
	"github.com/git-evergreen/git-evergreen/trunk/repo"
)

// ShiftRunRequest asks the program to drive a shift.
type ShiftRunRequest struct {
	// Start, if set, begins the shift. The same request for one that is running resumes it.
	Start          *ShiftStartRequest
	Agent, Model   string // claude, codex or a shell line; by default from git config
	TurnTime, Wait time.Duration
	DryRun         bool
}

// ShiftRun drives a shift in a linked worktree until it ends. After an error it is paused, and the report says where.
func (a *App) ShiftRun(ctx context.Context, req ShiftRunRequest) (*shift.Report, error) {
	r, unlock, err := a.takeShift(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	s, err := runningShift(r)
	isNew := req.Start != nil && (err != nil || !req.Start.resumes(s))
	if isNew {
		s, err = a.newShift(ctx, r, *req.Start)
	} else if err == nil && req.Start != nil {
		a.Notef("Resuming shift %s, with the settings that it started with.", s.ID)
	}
	if err != nil {
		return nil, err
	}
	d, err := a.shiftDriver(ctx, r, s, req)
	if err != nil {
		return nil, err
	}
	if req.DryRun {
		return d.Report(ctx)
	}
	if s.Linked {
		err = a.reopenShiftWorktree(r.Git, s)
	} else {
		err = a.moveShiftOut(ctx, r, d.Engine)
	}
	if err != nil {
		return nil, err
	}
	if dirty, _ := dirtyFiles(ctx, r.Git); isNew && dirty != "" {
		a.Notef("note: the shift starts from HEAD, and does not see your uncommitted files (%s)", dirty)
	}
	if err := d.Store.Begin(s); err != nil {
		return nil, err
	}
	fence, err := shiftFence(ctx, r, s)
	if err != nil {
		return nil, err
	}
	fence = "GIT_CONFIG_PARAMETERS=" + strings.TrimSpace(a.Getenv("GIT_CONFIG_PARAMETERS")+" "+fence)
	d.AgentEnv, d.Env = append(d.AgentEnv, fence), append(slices.Clip(d.Env), fence)
	a.Notef("Shift %s works on %s in %s, until %s at the latest.", s.ID, s.Branch, s.Dir, s.Deadline().Format("Mon 15:04"))
	paused := d.Run(ctx)
	report, err := a.reportShift(context.WithoutCancel(ctx), d.Engine)
	return report, cmp.Or(paused, err)
}

func (req *ShiftStartRequest) resumes(s *shift.State) bool {
	return s.Maintain == req.Maintain && (s.Maintain || shift.Line(s.Objective) == shift.Line(req.Objective))
}

func (a *App) shiftDriver(ctx context.Context, r *repo.Repo, s *shift.State, req ShiftRunRequest) (*shift.Driver, error) {
	config, err := r.Git.Config(ctx)
	if err != nil {
		return nil, err
	}
	if req.Agent != "" {
		s.Agent, s.Model = a.anchorCommand(req.Agent), ""
	} else if s.Agent == "" {
		s.Agent = a.anchorCommand(config.Get("evergreen.shiftAgent"))
	}
	if known, err := client.ParseAgent(s.Agent); err == nil && known != client.Claude && known != client.Codex {
		return nil, unit.Inputf("%s has no headless mode that is known here; give its whole command line, which gets the prompt on stdin", s.Agent)
	}
	s.Model = cmp.Or(req.Model, s.Model)
	author, err := a.shiftAgent(s.Agent, s.Model)
	if err != nil {
		return nil, err
	}
	s.Author, s.Agent = author.Name(), cmp.Or(s.Agent, author.Name())
	e := a.shiftEngine(r, s)
	e.Judge, e.Self = author, s.ReviewsItself()
	if e.Self {
		a.Notef("note: there is no second reviewer, so the author reviews itself in a fresh context, and each commit says so")
	} else if e.Judge, err = a.shiftAgent(s.Reviewer, s.ReviewerModel); err != nil {
		return nil, err
	}
	prepare := func(ctx context.Context) error { return a.checkOutShift(ctx, r, e) }
	return &shift.Driver{Engine: e, Writer: author, TurnTime: req.TurnTime, Wait: req.Wait, Prepare: prepare}, nil
}
