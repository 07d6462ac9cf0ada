package app

import (
	"context"
	"slices"
	"sync"

	"github.com/git-evergreen/git-evergreen/protocol/entry"
	"github.com/git-evergreen/git-evergreen/protocol/unit"
	"github.com/git-evergreen/git-evergreen/trunk"
	"github.com/git-evergreen/git-evergreen/trunk/repo"
)

// Placed is an entry, with the unit and the place that have it.
type Placed struct {
	*entry.Entry
	Unit     *unit.Unit
	File     string // from the unit's folder
	Archived bool
	Where    Where
}

// EntryQuery selects entries.
type EntryQuery struct {
	Kinds    []entry.Kind // all if empty
	Archives bool
}

// Entries returns the entries of one unit or, if only is nil, of all of r's:
// those in the work tree in file order, then those that are only elsewhere. A
// damaged log gives what can be read of it, and its Problems.
func (a *App) Entries(ctx context.Context, r *repo.Repo, only *repo.Unit, query EntryQuery) ([]Placed, []*unit.Problem, error) {
	if len(query.Kinds) == 0 {
		query.Kinds = entry.Kinds()
	}
	// The work tree is read while git is asked for the rest.
	var beyond trunk.Beyond
	var beyondErr error
	var asking sync.WaitGroup
	asking.Go(func() { beyond, beyondErr = a.beyond(ctx, r, only) })
	logs, err := query.logsIn(ctx, r, only)
	if asking.Wait(); err != nil {
		return nil, nil, err
	}
	count := len(beyond.Entries)
	for _, log := range logs {
		count += len(log.Entries)
	}
	placed := make([]Placed, 0, count)
	var problems []*unit.Problem
	for _, log := range logs {
		problems = append(problems, log.Problems...)
		for _, e := range log.Entries {
			placed = append(placed, Placed{beyond.WithVotes(log.unit.Path, e), log.unit, log.File, log.Archive, InWorkTree})
		}
	}
	return append(placed, query.onlyElsewhere(r, beyond, logs)...), problems, beyondErr
}

type unitLog struct {
	*unit.Log
	unit *unit.Unit
}

// logsIn reads the logs of one unit or, if only is nil, of all of r's.
func (q EntryQuery) logsIn(ctx context.Context, r *repo.Repo, only *repo.Unit) ([]unitLog, error) {
	if only != nil {
		return q.logsOf(only.Unit), nil
	}
	logs, err := repo.MapUnits(ctx, r, func(u *repo.Unit) []unitLog { return q.logsOf(u.Unit) })
	return slices.Concat(logs...), err
}

func (q EntryQuery) logsOf(u *unit.Unit) (logs []unitLog) {
	for _, kind := range q.Kinds {
		if logs = append(logs, unitLog{u.Log(kind), u}); q.Archives {
			logs = append(logs, unitLog{u.Archive(kind), u})
		}
	}
	return logs
}

// parseKinds reads kinds as users name them.
func parseKinds(names []string) ([]entry.Kind, error) {
	var kinds []entry.Kind
	for _, name := range names {
		kind, err := entry.ParseKind(name)
		if err != nil {
			return nil, unit.Inputf("%v", err)
		}
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds, nil
}

// parseID reads an entry's ID that a user typed.
func parseID(text string) (entry.ID, error) {
	id, err := entry.ParseID(text)
	if err != nil {
		return "", unit.Inputf("%v", err)
	}
	return id, nil
}

func (a *App) warn(problems []*unit.Problem) {
	for _, problem := range problems {
		a.Notef("warning: %v", problem)
	}
}
