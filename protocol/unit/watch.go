package unit

import (
	"errors"
	"slices"

	"github.com/git-evergreen/git-evergreen/protocol/jsondoc"
)

// Watch is the "watch" key: what in the repository the unit describes.
type Watch struct {
	Paths []string // globs, from the repository's root
	Deps  []string // package URLs, without versions
	Mark  WatchMark
}

// WatchMark is how the watched things stood at the last check. It holds
// content, not a commit, so it survives squashes, rebases and shallow clones.
type WatchMark struct {
	Date   string            `json:"date"`
	Commit string            `json:"commit,omitempty"` // only helps to name the files that changed
	Paths  map[string]string `json:"paths,omitempty"`  // glob to the hashes that its files may have
	Deps   map[string]string `json:"deps,omitempty"`   // package URL to its release lines
}

// Any reports whether anything is watched.
func (w Watch) Any() bool { return len(w.Paths)+len(w.Deps) > 0 }

const watchKey, markKey = "watch", "watch_mark"

func (r *stateReader) watch() Watch {
	watch, mark := r.key(watchKey), r.key(markKey)
	w := Watch{Paths: watch.get("paths").texts(), Deps: watch.get("deps").texts()}
	if !mark.is(jsondoc.Missing) {
		stored := new(WatchMark)
		if r.unit.doc.Decode(stored, markKey) != nil {
			mark.fail("this is not a mark that the program wrote; delete the key and run 'git evergreen checked'")
		}
		w.Mark = *stored
	}
	return w
}

// SetWatch writes what is watched, and its mark.
func (u *Unit) SetWatch(to Watch) error {
	return u.EditState(func(doc *jsondoc.Doc) error {
		if !to.Any() {
			doc.Delete(watchKey)
			doc.Delete(markKey)
			return nil
		}
		return errors.Join(
			setList(doc, u.Watch.Paths, to.Paths, watchKey, "paths"),
			setList(doc, u.Watch.Deps, to.Deps, watchKey, "deps"),
			doc.Set(to.Mark, markKey))
	})
}

func setList(doc *jsondoc.Doc, from, to []string, path ...string) error {
	if slices.Equal(from, to) {
		return nil
	}
	return doc.Set(append([]string{}, to...), path...)
}
