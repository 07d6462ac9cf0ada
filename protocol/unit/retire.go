package unit

import (
	"errors"
	"strings"

	"github.com/git-evergreen/git-evergreen/protocol/entry"
)

// Retirement asks for a learning to be retired.
type Retirement struct {
	ID   entry.ID
	Why  string
	Into entry.ID // the learning that it duplicates, which takes its votes and citations
}

// Retire moves a learning to the archive, with the reason. It reports false
// if that had been done already. Each write can be repeated, and the entry
// leaves the log last, so an interrupted run is finished by the next.
func (u *Unit) Retire(r Retirement, at Moment) (bool, error) {
	why := entry.Escape(r.Why)
	switch {
	case r.ID.Kind() != entry.Learning:
		return false, Inputf("%s is a %s; only learnings are retired ('git evergreen archive' moves other entries)", r.ID, r.ID.Kind())
	case r.Into == r.ID:
		return false, Inputf("%s cannot be folded into itself", r.ID)
	case r.Into != "":
		why = strings.TrimPrefix(why+"; "+foldedInto+string(r.Into), "; ")
	case why == "":
		return false, Inputf("--why must be given: the reason stays with the entry")
	}
	log, e, err := u.Find(r.ID)
	if err != nil {
		return false, err
	}
	status, archive := e.Status(), u.Archive(entry.Learning)
	if log.Archive && status.State == entry.Retired {
		_, err := u.Recount() // the last step of a run that was interrupted
		return false, ignoreProblem(err)
	}
	if err := errors.Join(log.Err(), u.prepare(archive)); err != nil {
		return false, err
	}
	if r.Into != "" {
		if err := u.fold(e, r.Into); err != nil {
			return false, err
		}
		archive = u.Archive(entry.Learning)
	}
	status.State, status.Detail = entry.Retired, at.Today()+" · "+why
	if err := u.store(archive, e.WithStatus(status)); err != nil || log.Archive {
		return err == nil, err
	}
	log = u.Log(entry.Learning)
	log.Remove(log.Find(r.ID))
	return true, u.Save(log)
}
