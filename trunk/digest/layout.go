package digest

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/git-evergreen/git-evergreen/protocol/entry"
	"github.com/git-evergreen/git-evergreen/protocol/phrase"
	"github.com/git-evergreen/git-evergreen/protocol/unit"
	"github.com/git-evergreen/git-evergreen/protocol/visible"
)

const stateFile = unit.StateFile

// Layout is a unit's place, and the names of the files that have a role in it.
type Layout struct {
	Dir    string // "." for the root
	Name   string
	Change Verb

	unit *unit.Unit
	own  []string
}

// Layouts finds the unit that a path belongs to, in either of two versions. The old version's
// state decides where there is one, so that a change cannot rename its way out of a check.
type Layouts struct {
	from, to Version
	known    map[string]*Layout // nil for a folder that is no unit
	whole    bool               // the root is a unit that owns everything
}

// NewLayouts returns a finder for two versions.
func NewLayouts(from, to Version) *Layouts {
	return &Layouts{from: from, to: to, known: map[string]*Layout{}}
}

// Of returns the innermost unit that owns a file, or nil.
func (l *Layouts) Of(file string) (*Layout, error) {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		u, err := l.at(dir)
		if err != nil {
			return nil, err
		}
		if u != nil && l.owns(u, file) {
			return u, nil
		}
		if dir == "." || dir == "/" {
			return nil, nil
		}
	}
}

func (l *Layouts) owns(u *Layout, file string) bool {
	switch {
	case slices.Contains(u.own, u.Relative(file)) || u.Dir == "." && l.whole:
		return true
	case u.Dir == ".":
		return false
	case u.Change == Added:
		// Dropping a state file into src/ does not make the product's files a unit's.
		_, err := l.from.ReadFile(file)
		_, skill := l.from.ReadFile(path.Join(u.Dir, "SKILL.md"))
		return errors.Is(err, fs.ErrNotExist) || skill == nil
	}
	return true
}

func (l *Layouts) at(dir string) (*Layout, error) {
	if u, seen := l.known[dir]; seen {
		return u, nil
	}
	var states [2][]byte
	var present [2]bool
	for i, v := range []Version{l.from, l.to} {
		data, err := v.ReadFile(path.Join(dir, stateFile))
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errTooLarge) {
			return nil, err
		}
		states[i], present[i] = data, !errors.Is(err, fs.ErrNotExist)
	}
	var u *Layout
	switch {
	case present[0] && present[1]:
		u = readLayout(dir, states[0], Changed)
	case present[0]:
		u = readLayout(dir, states[0], Removed)
	case present[1]:
		u = readLayout(dir, states[1], Added)
	case dir == "." && l.whole:
		u = readLayout(dir, nil, Changed)
	}
	l.known[dir] = u
	return u, nil
}

// readLayout falls back on the usual names, so that a broken state file hides nothing.
func readLayout(dir string, state []byte, change Verb) *Layout {
	u, _ := unit.Open(unit.Memory{stateFile: state}, dir) // fails only without a state file
	own := u.OwnFiles()
	if change == Added {
		// A new state file may name anything as its main file; only a document is believed.
		own = slices.DeleteFunc(own, func(name string) bool {
			return !isMarkdown(name) && name != stateFile && name != unit.SuiteFile && name != unit.AttributesFile
		})
	}
	return &Layout{Dir: dir, Change: change, Name: phrase.Clip(visible.Exact(cmp.Or(u.Name, path.Base(dir))), 80), unit: u, own: own}
}

// Relative returns a path from the unit's folder.
func (u *Layout) Relative(file string) string { return strings.TrimPrefix(file, u.Dir+"/") }

// Log reports which log, or log's archive, a path from the unit's folder is.
func (u *Layout) Log(name string) (kind entry.Kind, ok bool) {
	for _, kind := range entry.Kinds() {
		if name == u.unit.LogFile(kind) || name == u.unit.ArchiveFile(kind) {
			return kind, true
		}
	}
	return "", false
}

// LogFiles returns the paths, from the repository's root, of a log and of its archive.
func (u *Layout) LogFiles(kind entry.Kind) [2]string {
	return [2]string{path.Join(u.Dir, u.unit.LogFile(kind)), path.Join(u.Dir, u.unit.ArchiveFile(kind))}
}

func isMarkdown(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".md" || ext == ".markdown"
}
