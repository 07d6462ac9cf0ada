package app

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/git-evergreen/git-evergreen/hooks"
	"github.com/git-evergreen/git-evergreen/protocol/practice/client"
)

// outcomeWait is how long after a session's end a reader waits for its outcome.
const outcomeWait = 2 * time.Second

// endingMark exists while a session's outcome is being worked out.
func (a *App) endingMark() string { return filepath.Join(a.hookState(), "session-ending") }

// endSessionSoon leaves the work to a detached process: Codex ends the hook after a second.
func (a *App) endSessionSoon(p client.Payload) error {
	_ = os.WriteFile(a.endingMark(), nil, 0o666) // fails where the program has never been used
	return a.Detach(a.Dir, "hook", hooks.SessionEnd, "--detached", "--session="+p.Session, "--transcript="+p.Transcript)
}

// awaitOutcome lets a session that starts at once, as after /clear, hear how the last one ended.
func (a *App) awaitOutcome() {
	for {
		mark, err := os.Stat(a.endingMark())
		if err != nil || time.Since(mark.ModTime()).Abs() > outcomeWait {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func (a *App) sessionEndSteps(p client.Payload) []hooks.Step {
	return []hooks.Step{
		func(ctx context.Context) (string, error) {
			defer os.Remove(a.endingMark())
			_, err := a.RecordSession(ctx, p)
			return "", err
		},
		func(ctx context.Context) (string, error) {
			// The session may have written a lesson in any repository in reach.
			repos, err := a.ReposInReach(ctx)
			for _, r := range repos {
				a.PublishSoon(ctx, r)
			}
			a.forgetOldSessions()
			return "", err
		},
		func(ctx context.Context) (string, error) {
			if a.calmFile() == "" || a.standingCalm() != nil {
				return "", nil
			}
			// A new App, since a calm must rest on what was read after it began.
			next := a.At(a.Dir)
			defer next.Close()
			_, err := next.whatIsDue(ctx)
			return "", err
		},
	}
}
