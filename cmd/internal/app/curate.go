package app

import (
	"context"
	"fmt"

	"github.com/git-evergreen/git-evergreen/protocol/entry"
	"github.com/git-evergreen/git-evergreen/protocol/unit"
)

// Standing is a learning's status after a vote, a promotion or a retirement.
type Standing struct {
	ID      entry.ID    `json:"id"`
	Unit    string      `json:"unit"`
	State   entry.State `json:"state"`
	Detail  string      `json:"detail,omitempty"`
	Helpful int         `json:"helpful"`
	Harmful int         `json:"harmful"`
	Where   Where       `json:"where"`
	Next    string      `json:"next,omitempty"` // what its votes now call for
}

// VoteRequest counts one use of a learning.
type VoteRequest struct {
	Unit, ID         string
	Helpful, Harmful bool // exactly one
	Here, DryRun     bool
}

// Vote records that a learning helped or harmed.
func (a *App) Vote(ctx context.Context, req VoteRequest) (Standing, error) {
	if req.Helpful == req.Harmful {
		return Standing{}, unit.Inputf("give either --helpful or --harmful")
	}
	place := placement{Offer: true, Here: req.Here, DryRun: req.DryRun, Subject: "vote"}
	s, err := a.curate(ctx, req.Unit, req.ID, place, func(u *unit.Unit, id entry.ID) (entry.Status, error) {
		return u.Vote(id, req.Helpful, a.Moment())
	})
	switch {
	case s.Harmful > s.Helpful:
		s.Next = fmt.Sprintf("it has harmed more than it helped: git evergreen retire %s %s --why ...", s.Unit, s.ID)
	case s.State == entry.Active && s.Helpful >= unit.PromoteAt:
		s.Next = fmt.Sprintf("it has earned a place in the main file: git evergreen promote %s %s", s.Unit, s.ID)
	}
	return s, err
}

// PromoteRequest asks for a learning to be folded into its unit's main file.
type PromoteRequest struct {
	Unit, ID, Section string
	NoEdit, DryRun    bool
}

// Promote folds a learning's rule into the main file, and logs the change.
func (a *App) Promote(ctx context.Context, req PromoteRequest) (Standing, error) {
	s, err := a.curate(ctx, req.Unit, req.ID, placement{DryRun: req.DryRun, Subject: "promote"}, func(u *unit.Unit, id entry.ID) (entry.Status, error) {
		return u.Promote(unit.Promotion{ID: id, Section: req.Section, NoEdit: req.NoEdit}, a.Moment())
	})
	if err == nil && s.Helpful < unit.PromoteAt {
		a.Notef("note: %s has %d of the usual %d confirmations", s.ID, s.Helpful, unit.PromoteAt)
	}
	return s, err
}

// RetireRequest asks for a learning to be retired.
type RetireRequest struct {
	Unit, ID, Why, Into string
	DryRun              bool
}

// Retire moves a learning to the archive, or folds it into the one it duplicates.
func (a *App) Retire(ctx context.Context, req RetireRequest) (Standing, error) {
	var into entry.ID
	place := placement{DryRun: req.DryRun, Subject: "retire"}
	if req.Into != "" {
		var err error
		if into, err = parseID(req.Into); err != nil {
			return Standing{}, err
		}
		place.Cites = []entry.ID{into}
	}
	return a.curate(ctx, req.Unit, req.ID, place, func(u *unit.Unit, id entry.ID) (entry.Status, error) {
		moved, err := u.Retire(unit.Retirement{ID: id, Why: req.Why, Into: into}, a.Moment())
		if err != nil {
			return entry.Status{}, err
		}
		if !moved {
			a.Notef("note: %s was retired already", id)
		}
		_, e, err := u.Find(id)
		if err != nil {
			return entry.Status{}, err
		}
		return e.Status(), nil
	})
}

func (a *App) curate(ctx context.Context, name, typedID string, place placement, edit func(*unit.Unit, entry.ID) (entry.Status, error)) (Standing, error) {
	id, err := parseID(typedID)
	if err != nil {
		return Standing{}, err
	}
	u, err := a.Unit(ctx, name)
	if err != nil {
		return Standing{}, err
	}
	place.Entry, place.Subject = id, place.Subject+" "+string(id)
	var status entry.Status
	where, err := a.editEntries(ctx, u, place, func(u *unit.Unit) (err error) {
		status, err = edit(u, id)
		return err
	})
	if err == nil {
		a.warn(u.Problems)
	}
	return Standing{ID: id, Unit: u.Name, State: status.State, Detail: status.Detail, Helpful: status.Helpful, Harmful: status.Harmful, Where: where}, err
}
