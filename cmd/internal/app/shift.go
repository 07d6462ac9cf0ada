package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/git-evergreen/git-evergreen/protocol/practice/client"
	"github.com/git-evergreen/git-evergreen/protocol/practice/shift"
	"github.com/git-evergreen/git-evergreen/protocol/unit"
	"github.com/git-evergreen/git-evergreen/trunk/repo"
)

const (
	// shiftLock is held for a step, and by 'shift run' for as long as it lives.
	shiftLock = "shift"
	// shiftVariable tells the programs that a shift starts which shift that is.
	shiftVariable = "EVERGREEN_SHIFT"
)

var errShiftBusy = errors.New("another process is at work on the shift; 'git evergreen shift status' shows it, and 'git evergreen shift stop' ends it")

func shiftStore(r *repo.Repo) shift.Store { return shift.Store(r.StatePath("shifts")) }

func lockShift(ctx context.Context, r *repo.Repo, wait time.Duration) (unlock func(), err error) {
	if unlock, err = r.LockNamed(ctx, shiftLock, wait); errors.Is(err, repo.ErrLocked) {
		err = errShiftBusy
	}
	return unlock, err
}

// takeShift returns the clone with its shift locked, unless another process is at work on it.
func (a *App) takeShift(ctx context.Context) (r *repo.Repo, unlock func(), err error) {
	if r, err = a.Clone(); err == nil {
		unlock, err = lockShift(ctx, r, time.Second)
	}
	return r, unlock, err
}

func (a *App) shiftEngine(r *repo.Repo, s *shift.State) *shift.Engine {
	stores := shiftStores{a, r, s}
	return &shift.Engine{
		State: s, Store: shiftStore(r), History: shiftHistory{r.Git}, Work: shiftWorkTree{a, r.Git, s}, Notes: stores, Memory: stores,
		Env: client.WithoutRepository(a.Environ), AgentEnv: []string{shiftVariable + "=" + s.ID}, Now: a.Now, Say: a.Notef,
	}
}

// shiftAgent finds the agent that a setting names: claude, codex or a shell line.
func (a *App) shiftAgent(setting, model string) (client.Runner, error) {
	name, command := setting, ""
	if setting != "" && setting != string(client.Claude) && setting != string(client.Codex) {
		name, command = "", setting
	}
	runner, err := client.NewRunner(name, command, a.Environ)
	if runner.Model = model; err != nil {
		return runner, unit.Inputf("%v", err)
	}
	return runner, nil
}

// runningShift returns the shift that is under way.
func runningShift(r *repo.Repo) (*shift.State, error) {
	s, err := shiftStore(r).Latest()
	if err == nil && s.Status != shift.Running {
		err = fmt.Errorf("no shift is running: the last has ended (%s); begin another with 'git evergreen shift start'", s.Status)
	}
	return s, err
}

// shiftStep runs one step of an agent that drives, under the lock, after finishing any that was cut short.
func shiftStep[T any](ctx context.Context, a *App, judged bool, step func(*shift.Engine) (T, error)) (result T, err error) {
	r, unlock, err := a.takeShift(ctx)
	if err != nil {
		return result, err
	}
	defer unlock()
	s, err := runningShift(r)
	if err != nil {
		return result, err
	}
	e := a.shiftEngine(r, s)
	if judged && s.Reviewer != "" {
		if e.Judge, err = a.shiftAgent(s.Reviewer, s.ReviewerModel); err != nil {
			return result, err
		}
		e.Self = s.ReviewsItself()
	}
	if err := a.checkOutShift(ctx, r, e); err != nil {
		return result, err
	}
	if err := e.Resume(ctx); err != nil {
		return result, err
	}
	return step(e)
}

// ShiftResult is a key result and its review, which is nil without a reviewer.
type ShiftResult struct {
	Result *shift.Result `json:"result"` // nil if the review gave no verdict
	Review *shift.Review `json:"review"`
}

// ShiftResult proposes a key result. A dry run of it, of ShiftReview or of ShiftDone ends in a *shift.Preview.
func (a *App) ShiftResult(ctx context.Context, p shift.Proposal, dryRun bool) (ShiftResult, error) {
	if shift.Line(p.Title) == "" {
		return ShiftResult{}, unit.Inputf("name the key result with --title")
	}
	return shiftStep(ctx, a, true, func(e *shift.Engine) (r ShiftResult, err error) {
		e.DryRun = dryRun
		r.Result, r.Review, err = e.Propose(ctx, p)
		return r, err
	})
}

// ShiftTask is the task that a step acted on, and the one that is open afterwards.
type ShiftTask struct {
	shift.TaskReport
	Detail string            `json:"detail,omitempty"`
	Open   *shift.TaskReport `json:"open"`
	// Next is the first that is queued.
	Next *shift.TaskReport `json:"next"`
}

// taskStep is shiftStep for one that acts on a task.
func (a *App) taskStep(ctx context.Context, step func(*shift.Engine) (*shift.Task, error)) (ShiftTask, error) {
	return shiftStep(ctx, a, false, func(e *shift.Engine) (result ShiftTask, err error) {
		t, err := step(e)
		if err != nil {
			return result, err
		}
		report, err := e.Report(ctx)
		if err != nil {
			return result, err
		}
		for _, row := range report.Tasks {
			if row.ID == t.ID {
				result.TaskReport, result.Detail = row, t.Detail
			}
			switch row.Status {
			case shift.Open:
				result.Open = &row
			case shift.Queued:
				result.Next = cmp.Or(result.Next, &row)
			}
		}
		return result, nil
	})
}

// ShiftTask opens a task or, while another is open, queues it.
func (a *App) ShiftTask(ctx context.Context, title, detail string) (ShiftTask, error) {
	return a.taskStep(ctx, func(e *shift.Engine) (*shift.Task, error) { return e.Task(ctx, shift.Line(title), detail) })
}

// ShiftReview has the open task reviewed.
func (a *App) ShiftReview(ctx context.Context, answer shift.Answer, dryRun bool) (*shift.Review, error) {
	return shiftStep(ctx, a, true, func(e *shift.Engine) (*shift.Review, error) {
		e.DryRun = dryRun
		return e.Review(ctx, answer)
	})
}

// ShiftCommit puts the open task through the gate.
func (a *App) ShiftCommit(ctx context.Context, req shift.CommitRequest) (ShiftTask, error) {
	return a.taskStep(ctx, func(e *shift.Engine) (*shift.Task, error) { return e.Commit(ctx, req) })
}

// ShiftDrop gives up the open task.
func (a *App) ShiftDrop(ctx context.Context, why string, dryRun bool) (ShiftTask, error) {
	return a.taskStep(ctx, func(e *shift.Engine) (*shift.Task, error) {
		e.DryRun = dryRun
		return e.Drop(ctx, cmp.Or(why, "no reason was given"))
	})
}

// ShiftDone is the review of a claim that the objective is met, and the shift after it.
type ShiftDone struct {
	*shift.Report
	Review *shift.Review `json:"review"`
}

// ShiftDone claims that the objective is met.
func (a *App) ShiftDone(ctx context.Context, why string, dryRun bool) (ShiftDone, error) {
	return shiftStep(ctx, a, true, func(e *shift.Engine) (done ShiftDone, err error) {
		e.DryRun = dryRun
		if done.Review, err = e.Done(ctx, shift.Answer{Note: why}); err == nil {
			done.Report, err = a.reportShift(ctx, e)
		}
		return done, err
	})
}

// ShiftStatus reports on a shift, by default the latest. It writes nothing.
func (a *App) ShiftStatus(ctx context.Context, id string) (*shift.Report, error) {
	r, err := a.Clone()
	if err != nil {
		return nil, err
	}
	s, err := shiftStore(r).Latest()
	if id != "" {
		s, err = shiftStore(r).Load(id)
	}
	if err != nil {
		return nil, err
	}
	return a.shiftEngine(r, s).Report(ctx)
}

// ShiftStop ends the shift, and first the run that drives it. A dry run reports on it as it stands.
func (a *App) ShiftStop(ctx context.Context, why string, dryRun bool) (*shift.Report, error) {
	r, err := a.Clone()
	if err != nil {
		return nil, err
	}
	s, err := runningShift(r)
	if err != nil {
		return nil, err
	}
	if a.Getenv(shiftVariable) == s.ID {
		return nil, errors.New("an agent that a shift started cannot stop it")
	}
	if dryRun {
		return a.shiftEngine(r, s).Report(ctx)
	}
	why = cmp.Or(why, "the user stopped it")
	if err := shiftStore(r).AskToStop(s.ID, why); err != nil {
		return nil, err
	}
	unlock, err := lockShift(ctx, r, time.Minute)
	if errors.Is(err, errShiftBusy) {
		return nil, errors.New("a step is still going on; stop the shift again when it has ended")
	} else if err != nil {
		return nil, err
	}
	defer unlock()
	if s, err = shiftStore(r).Load(s.ID); err != nil {
		return nil, err
	}
	e := a.shiftEngine(r, s)
	if s.Status == shift.Running && s.Ready {
		if err := e.Resume(ctx); err != nil {
			a.Notef("warning: %v", err)
		}
	}
	if err := e.End(ctx, shift.Stopped, why); err != nil {
		return nil, err
	}
	return a.reportShift(ctx, e)
}

// reportShift reports, and then removes the worktree of a shift that has ended.
// Its files are on the branch or under a ref; after drift or with a nested repository, that is not certain.
func (a *App) reportShift(ctx context.Context, e *shift.Engine) (*shift.Report, error) {
	report, err := e.Report(ctx)
	r, _ := a.Clone() // the engine was made from it
	if err != nil || !e.Linked || e.Status == shift.Running || e.Status == shift.Drifted || len(e.Nested) > 0 || r.Root == e.Dir {
		return report, err
	}
	if branch, err := e.Work.Branch(ctx); err == nil && (branch == e.Branch || !e.Ready) {
		a.removeShiftWorktree(ctx, r, e.State)
	}
	return report, nil
}
