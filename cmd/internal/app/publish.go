package app

import (
	"context"
	"errors"

	"github.com/git-evergreen/git-evergreen/hooks"
	"github.com/git-evergreen/git-evergreen/trunk"
)

// Publish sends this clone's work on its way to the trunk. If a later step
// fails, the result still says what was sent.
func (a *App) Publish(ctx context.Context, req trunk.PublishRequest) (*trunk.PublishResult, error) {
	// Notes and mail go out past git's hook.
	if refusal, ok := errors.AsType[*hooks.Refusal](a.shiftGuard(ctx, hooks.PrePush, nil)); ok && !req.DryRun {
		return nil, refusal
	}
	if byMail, err := a.mailRoute(ctx); err != nil {
		return nil, err
	} else if byMail {
		return a.publishByMail(ctx, req)
	}
	t, err := a.Trunk(ctx)
	if err != nil {
		return nil, err
	}
	if !req.DryRun {
		if err := a.askConsent(ctx, t); err != nil {
			return nil, err
		}
	}
	res, err := t.Publish(ctx, req)
	if _, unreachable := errors.AsType[*trunk.UnreachableError](err); unreachable && res == nil {
		return a.offerMail(ctx, req, err)
	}
	return res, err
}
