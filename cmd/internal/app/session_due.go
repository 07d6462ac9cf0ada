package app

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-evergreen/git-evergreen/gitops"
	"github.com/git-evergreen/git-evergreen/hooks"
	"github.com/git-evergreen/git-evergreen/protocol/calendar"
	"github.com/git-evergreen/git-evergreen/protocol/entry"
	"github.com/git-evergreen/git-evergreen/protocol/schedule"
	"github.com/git-evergreen/git-evergreen/protocol/unit"
	"github.com/git-evergreen/git-evergreen/trunk/repo"
)

const calmFolder = "calm"

// whatIsDue names the units in reach that need attention. If none does, it
// leaves a calm for the next session.
func (a *App) whatIsDue(ctx context.Context) (string, error) {
	readAt := time.Now()
	result, err := a.auditRepos(ctx, a.reposForHooks, AuditRequest{Brief: true})
	brief := result.Brief(15)
	if file := a.calmFile(); file != "" {
		if brief != "" || err != nil {
			os.Remove(file)
		} else if calm, lasts := a.findCalm(ctx); lasts {
			calm.Write(file, readAt)
		} else {
			os.Remove(file)
		}
	}
	if brief != "" {
		brief = "These evergreen units need attention. If the task relies on one, say so in a line and do the task first; " +
			"then use the evergreen-refresh skill for what is due, and evergreen-tune for failing tests.\n" + brief
	}
	return brief, err
}

// reposForHooks is ReposInReach without the current folder where that is neither
// a repository nor a unit: it may be a whole home, too large to search.
func (a *App) reposForHooks(ctx context.Context) ([]*repo.Repo, error) {
	repos, err := a.ReposInReach(ctx)
	if err == nil && repos[0].Git == nil && a.unitAround() == nil {
		if registered, _ := a.Registered(ctx); !slices.Contains(registered, repos[0].Root) {
			repos = repos[1:]
		}
	}
	return repos, err
}

// standingCalm returns what an earlier session found, or nil if that may have changed.
func (a *App) standingCalm() *hooks.Calm {
	if calm, stands := hooks.ReadCalm(a.calmFile(), a.calmKey(), calendar.Wall(a.Now())); stands {
		return &calm
	}
	return nil
}

// calmFile is "" outside a work tree. A hook that is installed for every project
// leaves nothing in one that has never used the program.
func (a *App) calmFile() string {
	r, err := a.Repo()
	if err != nil || r.Git == nil || r.Git.WorkTree == "" {
		return ""
	}
	folder := r.StatePath()
	if _, err := os.Stat(folder); err != nil {
		if folder = a.machine().DataDir(); !filepath.IsAbs(folder) {
			return ""
		}
	}
	return filepath.Join(folder, calmFolder, hashedName(r.Root))
}

func (a *App) calmKey() string {
	key := []string{Version, a.PersonalDir()}
	for _, pair := range a.Environ {
		if name, _, _ := strings.Cut(pair, "="); gitops.IsConfigVariable(name) {
			key = append(key, pair)
		}
	}
	slices.Sort(key)
	return hashedName(strings.Join(key, "\x00")) // GIT_CONFIG_VALUE_0 may be a credential
}

// findCalm describes the units in reach, which need no attention. It reports false if each
// session has work all the same: a pull, a watch or a map's drift.
func (a *App) findCalm(ctx context.Context) (hooks.Calm, bool) {
	registered, registeredErr := a.Registered(ctx)
	repos, reposErr := a.ReposInReach(ctx)
	units, unitsErr := a.UnitsInReach(ctx)
	span := a.calmSpan(units)
	if span == 0 || errors.Join(registeredErr, reposErr, unitsErr) != nil {
		return hooks.Calm{}, false
	}
	now := calendar.Wall(a.Now())
	calm := hooks.Calm{Key: a.calmKey(), From: now, Until: now.Add(span), Files: append(registered, a.PersonalDir())}
	for _, r := range repos {
		calm.Files = append(calm.Files, r.Root, r.EditStamp())
		if r.Git == nil {
			continue
		}
		config, err := r.Git.ConfigFiles(ctx)
		if err != nil || optedInToPull(ctx, r) {
			return hooks.Calm{}, false
		}
		calm.Files = append(append(calm.Files, config...), filepath.Join(r.Git.GitDir, "index"),
			r.Abs(".gitignore"), filepath.Join(r.Git.CommonDir, "info", "exclude"))
	}
	for _, u := range units {
		if u.Watch.Any() || u.Kind == unit.Map {
			return hooks.Calm{}, false
		}
		calm.HasUnits = calm.HasUnits || u.Repo == repos[0]
		calm.Files = append(calm.Files, filepath.Join(u.Dir, unit.StateFile), filepath.Join(u.Dir, u.LogFile(entry.Learning)))
		for folder := path.Dir(u.Path); folder != "."; folder = path.Dir(folder) { // where a new unit would go
			calm.Files = append(calm.Files, u.Repo.Abs(folder))
		}
	}
	slices.Sort(calm.Files)
	calm.Files = slices.Compact(calm.Files)
	return calm, true
}

// calmSpan returns a time within which the calendar makes none of the units due, or 0.
func (a *App) calmSpan(units []*repo.Unit) time.Duration {
	for _, span := range []time.Duration{24 * time.Hour, time.Hour} {
		then := calendar.Wall(a.Now()).Add(span)
		if !slices.ContainsFunc(units, func(u *repo.Unit) bool { return u.Status(then) == schedule.Due || len(u.UrgentFlags(then, 0)) > 0 }) {
			return span
		}
	}
	return 0
}
