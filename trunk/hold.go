package trunk

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-evergreen/git-evergreen/gitops"
	"github.com/git-evergreen/git-evergreen/protocol/conflict"
	"github.com/git-evergreen/git-evergreen/protocol/entry"
	"github.com/git-evergreen/git-evergreen/protocol/jsondoc"
	"github.com/git-evergreen/git-evergreen/protocol/markdown"
	"github.com/git-evergreen/git-evergreen/protocol/secret"
	"github.com/git-evergreen/git-evergreen/protocol/unit"
	"github.com/git-evergreen/git-evergreen/protocol/visible"
	"github.com/git-evergreen/git-evergreen/trunk/digest"
)

// HoldCause is why something stays in the clone.
type HoldCause string

// The causes.
const (
	HeldCredential HoldCause = "credential"
	HeldProfile    HoldCause = "profile"
	HeldBroken     HoldCause = "broken"
	HeldForbidden  HoldCause = "forbidden" // a link, or attributes that name another driver
	HeldRefused    HoldCause = "refused"
	HeldUntracked  HoldCause = "untracked"
	HeldIgnored    HoldCause = "ignored"
)

// Held is a file, or one entry of it, that stays back.
type Held struct {
	Path   string    `json:"path"`
	Line   int       `json:"line"`
	Entry  entry.ID  `json:"entry,omitempty"` // if set, the rest of the file may go
	Cause  HoldCause `json:"cause"`
	Reason string    `json:"reason"` // with the next step; never the credential itself
}

func (h Held) String() string {
	place := visible.Exact(h.Path)
	if h.Line > 0 {
		place += fmt.Sprint(":", h.Line)
	}
	return fmt.Sprintf("%s: %s stays back: %s", place, cmp.Or(string(h.Entry), "this"), h.Reason)
}

// A sieve takes out of a set of changes what must not leave the machine.
type sieve struct {
	*Trunk
	refused func(dir string, e *entry.Entry) bool // may be nil
	// committed says that the changes are on the clone's branch, where no editor reaches.
	committed bool
	held      []Held
}

// sift returns the tree to, less what may not be added to from.
func (s *sieve) sift(ctx context.Context, from, to gitops.OID) (gitops.OID, error) {
	known := len(s.held)
	to, err := s.siftEntries(ctx, from, to)
	if err != nil {
		return "", err
	}
	units, err := s.changedUnits(ctx, from, to)
	if err != nil {
		return "", err
	}
	forbidden, err := digest.Screen(ctx, s.git, from, to)
	if err != nil {
		return "", err
	}
	var restore []gitops.TreeEntry
	for _, dir := range slices.Sorted(maps.Keys(units)) {
		back := units[dir]
		if dir != "" {
			if back, err = s.siftUnit(ctx, from, to, dir, back, forbidden); err != nil {
				return "", err
			}
		}
		for _, c := range back {
			restore = append(restore, at(c.Path, c.Old))
		}
	}
	if to, err = s.git.EditTree(ctx, to, restore); err != nil || len(s.held) == known {
		return to, err
	}
	return s.withoutBareCounts(ctx, from, to)
}

// siftEntries holds back single new entries, so that one lesson does not keep
// the rest of its log at home.
func (s *sieve) siftEntries(ctx context.Context, from, to gitops.OID) (gitops.OID, error) {
	added, err := s.addedEntries(ctx, from, to, "")
	if err != nil {
		return "", err
	}
	picked := map[[2]string]bool{}
	for _, e := range added {
		h := Held{Path: path.Join(e.Dir, e.File), Line: e.Line, Entry: e.ID}
		if s.refused != nil && s.refused(e.Dir, e.Entry) {
			h.Cause, h.Reason = HeldRefused, "it was refused; 'git evergreen publish --again' offers it once more"
		} else if found := s.gainedIn(ctx, from, h.Path, e.Text); len(found) > 0 {
			h.Line += found[0].Line - 1
			h.Cause, h.Reason = HeldCredential, credentialReason(found[0])
			if s.committed && e.ID != "" {
				h.Reason = fmt.Sprintf("it holds what looks like a credential (%s). It is on the clone's branch: "+
					"drop it with 'git evergreen undo --entry %s', and learn it again without", found[0].Kind, e.ID)
			}
		} else {
			continue
		}
		picked[[2]string{e.Dir, e.Text}] = true
		s.held = append(s.held, h)
	}
	if len(picked) == 0 {
		return to, nil
	}
	return s.withoutEntries(ctx, from, to, func(dir string, e *entry.Entry) bool { return picked[[2]string{dir, e.Text}] })
}

func (s *sieve) gainedIn(ctx context.Context, from gitops.OID, file, text string) []secret.Finding {
	if len(secret.Find([]byte(text))) == 0 {
		return nil
	}
	old, _ := s.git.ReadFile(ctx, from, file) // a missing file held none
	return secret.Gained(old, []byte(text))
}

func credentialReason(found secret.Finding) string {
	return fmt.Sprintf("it holds what looks like a credential (%s); remove it, or if it is none put %s on its line", found.Kind, secret.Allow)
}

// siftUnit returns those of a unit's changes that stay back.
func (s *sieve) siftUnit(ctx context.Context, from, to gitops.OID, dir string, changes []gitops.Change, forbidden []digest.Finding) ([]gitops.Change, error) {
	before, after := s.openUnit(ctx, from, dir), s.openUnit(ctx, to, dir)
	if !s.opts.Personal && (before != nil && before.Kind == unit.Profile || after != nil && after.Kind == unit.Profile) {
		s.held = append(s.held, Held{Path: dir, Cause: HeldProfile, Reason: "a profile is shared only from your personal repository"})
		return changes, nil
	}
	back := map[string]bool{}
	for _, c := range changes {
		h, err := s.inspect(ctx, c, cmp.Or(after, before))
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(forbidden, func(f digest.Finding) bool { return f.Path == c.Path }); i >= 0 && h == nil {
			h = &Held{Path: c.Path, Cause: HeldForbidden, Reason: forbidden[i].Reason + "; commit and push it with git"}
		}
		if h != nil {
			s.held, back[c.Path] = append(s.held, *h), true
		}
	}
	// Without its state a new unit is none, and an unreadable state may be a profile's.
	if before == nil && back[path.Join(dir, unit.StateFile)] {
		return changes, nil
	}
	// A log goes with its archive, or a retired entry would be in both or in neither.
	for _, kind := range entry.Kinds() {
		u := cmp.Or(after, before)
		log, archive := path.Join(dir, u.LogFile(kind)), path.Join(dir, u.ArchiveFile(kind))
		back[log] = back[log] || back[archive]
		back[archive] = back[log]
	}
	return slices.DeleteFunc(changes, func(c gitops.Change) bool { return !back[c.Path] }), nil
}

// inspect is HoldFor for a change between two trees.
func (s *sieve) inspect(ctx context.Context, c gitops.Change, u *unit.Unit) (*Held, error) {
	if !c.New.Mode.IsFile() {
		return nil, nil
	}
	var old []byte
	now, err := s.git.ReadBlob(ctx, c.New.ID)
	if c.Old.Mode.IsFile() && err == nil {
		old, err = s.git.ReadBlob(ctx, c.Old.ID)
	}
	if err != nil {
		return nil, err
	}
	return HoldFor(u, c.Path, old, now), nil
}

// HoldFor returns the reason, if any, for which a change to a file of u stays back on
// every route. What the file had before is on the trunk already, and is no reason.
func HoldFor(u *unit.Unit, file string, old, now []byte) *Held {
	if found := secret.Gained(old, now); len(found) > 0 {
		return &Held{Path: file, Line: found[0].Line, Cause: HeldCredential, Reason: credentialReason(found[0])}
	}
	if line, cause := damage(file, now, u); cause != "" {
		if _, had := damage(file, old, u); had == "" || old == nil {
			return &Held{Path: file, Line: line, Cause: HeldBroken, Reason: cause}
		}
	}
	return nil
}

// damage returns what would break a file for every other clone.
func damage(file string, data []byte, u *unit.Unit) (line int, cause string) {
	isLog := slices.ContainsFunc(entry.Kinds(), func(k entry.Kind) bool {
		return file == path.Join(u.Path, u.LogFile(k)) || file == path.Join(u.Path, u.ArchiveFile(k))
	})
	if isLog || strings.HasSuffix(file, ".md") && bytes.Contains(data, []byte("<<<<<<<")) {
		for _, d := range markdown.Inspect(string(data)) {
			if isLog || strings.HasPrefix(d.Message, "conflict") {
				return d.Line, d.Message
			}
		}
	} else if regions := conflict.Find(string(data)); len(regions) > 0 {
		return regions[0].Line, "conflict markers; settle them with 'git evergreen resolve'"
	}
	if file == path.Join(u.Path, unit.StateFile) || file == path.Join(u.Path, unit.SuiteFile) {
		if _, err := jsondoc.Parse(data); err != nil {
			if syntax := new(jsondoc.SyntaxError); errors.As(err, &syntax) {
				return syntax.Line, "invalid JSON: " + syntax.Message
			}
			return 0, "invalid JSON: " + err.Error()
		}
	}
	return 0, ""
}
