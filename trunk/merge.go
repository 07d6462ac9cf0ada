package trunk

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-evergreen/git-evergreen/gitops"
	"github.com/git-evergreen/git-evergreen/mergedriver"
	"github.com/git-evergreen/git-evergreen/protocol/visible"
	"github.com/git-evergreen/git-evergreen/trunk/digest"
	"github.com/git-evergreen/git-evergreen/trunk/repair"
)

// Merged is the result of a merge. In Tree, a file in conflict has markers, or
// where it can have none (it is binary, or one side removed it) is ours.
type Merged struct {
	Tree      gitops.OID
	Conflicts []Conflict
}

// Conflict is a file that two sides changed in ways that do not fit together.
type Conflict struct {
	Path string `json:"path"`
	Line int    `json:"line"` // of the first marker; 0 if there is none

	// The versions; the zero entry where a side has no such file.
	Base, Ours, Theirs gitops.TreeEntry `json:"-"`
	// Outside marks a file that belongs to no unit.
	Outside bool `json:"-"`
	// Orphan marks our edit to a unit that their side removed.
	Orphan bool `json:"-"`
	// TooLarge marks a file that was not merged, because a version is past the limit.
	TooLarge bool `json:"-"`
}

func (c Conflict) String() string {
	if c.Line > 0 {
		return fmt.Sprintf("%s:%d", visible.Exact(c.Path), c.Line)
	}
	return visible.Exact(c.Path)
}

// Places lists where the conflicts are.
func Places(conflicts []Conflict) string {
	places := make([]string, len(conflicts))
	for i, c := range conflicts {
		places[i] = c.String()
	}
	return strings.Join(places, ", ")
}

// ConflictError stops a verb that found a conflict.
type ConflictError struct {
	Conflicts []Conflict
	Next      string
}

func (e *ConflictError) Error() string {
	if i := slices.IndexFunc(e.Conflicts, func(c Conflict) bool { return c.TooLarge }); i >= 0 {
		return fmt.Sprintf("conflict in %s: this clone and the trunk both changed %s, and a version of it is larger than the limit of 32 MB. %s",
			Places(e.Conflicts), e.Conflicts[i], e.Next)
	}
	return fmt.Sprintf("conflict in %s: this clone and the trunk changed the same text differently. %s", Places(e.Conflicts), e.Next)
}

// MergeTrees merges the changes that ours and theirs (trees or commits) made to
// base, then repairs what spans files. It calls the driver in this process, so
// it needs no wiring, and it follows a unit that moved by its name, where git
// would guess from similar text.
func (t *Trunk) MergeTrees(ctx context.Context, base, ours, theirs gitops.OID) (Merged, error) {
	m, sides, err := t.mergeUnrepaired(ctx, base, ours, theirs)
	if err == nil && sides != nil {
		m.Tree, _, err = repair.Tree(ctx, t.git, *sides, m.Tree)
	}
	return m, err
}

// mergeUnrepaired also returns what to repair from, unless only one side changed.
func (t *Trunk) mergeUnrepaired(ctx context.Context, base, ours, theirs gitops.OID) (Merged, *repair.Merge, error) {
	sides := [3]gitops.OID{base, ours, theirs}
	for i, id := range sides {
		var err error
		if sides[i], err = t.git.EditTree(ctx, id, nil); err != nil {
			return Merged{}, nil, err
		}
	}
	switch {
	case sides[1] == sides[0] || sides[1] == sides[2]:
		return Merged{Tree: sides[2]}, nil, nil
	case sides[2] == sides[0]:
		return Merged{Tree: sides[1]}, nil, nil
	}
	moved, err := t.followMoves(ctx, sides)
	if err != nil {
		return Merged{}, nil, err
	}
	if moved != sides { // otherwise repair gets the commits, and with them history
		base, ours, theirs = moved[0], moved[1], moved[2]
	}
	m, err := t.mergeFiles(ctx, base, ours, theirs)
	return m, &repair.Merge{Base: base, Ours: ours, Theirs: theirs}, err
}

// mergeFiles applies our changes to their tree.
func (t *Trunk) mergeFiles(ctx context.Context, base, ours, theirs gitops.OID) (m Merged, err error) {
	changes, err := t.git.DiffTrees(ctx, base, ours)
	if err != nil {
		return m, err
	}
	inBase, inTheirs := t.layouts(ctx, base, ours), t.layouts(ctx, base, theirs)
	var edits []gitops.TreeEntry
	for _, change := range changes {
		c := Conflict{Path: change.Path, Base: change.Old, Ours: change.New}
		if c.Theirs, err = t.git.Entry(ctx, theirs, c.Path); err != nil {
			return m, err
		}
		dir, err := inBase.FolderOf(c.Path)
		if err != nil {
			return m, err
		}
		if c.Outside = dir == ""; !c.Outside && c.Ours.ID != "" && c.Theirs.ID == "" {
			theirOwner, err := inTheirs.Of(c.Path)
			c.Orphan = err == nil && theirOwner != nil && theirOwner.Change == digest.Removed
		}
		merged, clean, err := t.mergeFile(ctx, &c)
		if err != nil {
			return m, err
		}
		if !clean || t.underFile(ctx, base, theirs, c.Path) {
			m.Conflicts = append(m.Conflicts, c)
		}
		if merged.ID != "" || c.Theirs.Mode != gitops.ModeTree {
			edits = append(edits, at(c.Path, merged))
		}
	}
	m.Tree, err = t.git.EditTree(ctx, theirs, edits)
	return m, err
}

// underFile reports whether their side has put a file where ours has a folder.
func (t *Trunk) underFile(ctx context.Context, base, theirs gitops.OID, file string) bool {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if e, _ := t.git.Entry(ctx, theirs, dir); e.ID != "" {
			old, _ := t.git.Entry(ctx, base, dir)
			return e.Mode != gitops.ModeTree && e != old
		}
	}
	return false
}

// mergeFile merges the three versions in c, and sets c.Line if markers result.
func (t *Trunk) mergeFile(ctx context.Context, c *Conflict) (merged gitops.TreeEntry, clean bool, err error) {
	switch {
	case c.Orphan:
		return c.Ours, false, nil
	case same(c.Theirs, c.Base) || same(c.Theirs, c.Ours):
		return c.Ours, true, nil
	case same(c.Ours, c.Base):
		return c.Theirs, true, nil
	case c.Ours.ID == "" && c.Theirs.Mode == gitops.ModeTree:
		return c.Ours, true, nil
	case c.Outside || !c.Ours.Mode.IsFile() || !c.Theirs.Mode.IsFile():
		return c.Ours, false, nil
	}
	if c.TooLarge = t.pastLimit(ctx, c.Base) || t.pastLimit(ctx, c.Ours) || t.pastLimit(ctx, c.Theirs); c.TooLarge {
		return c.Ours, false, nil
	}
	var versions [3][]byte
	for i, e := range []gitops.TreeEntry{c.Base, c.Ours, c.Theirs} {
		if !e.Mode.IsFile() {
			continue
		}
		if versions[i], err = t.git.ReadBlob(ctx, e.ID); err != nil {
			return merged, false, err
		}
	}
	res, err := mergedriver.Merge(mergedriver.Input{Path: c.Path, Base: versions[0], Ours: versions[1], Theirs: versions[2]})
	if errors.Is(err, mergedriver.ErrBinary) {
		return c.Ours, false, nil
	} else if err != nil {
		return merged, false, fmt.Errorf("merge %s: %w", c.Path, err)
	}
	if merged = c.Ours; merged.Mode == c.Base.Mode {
		merged.Mode = c.Theirs.Mode
	}
	if len(res.Conflicts) > 0 {
		c.Line = res.Conflicts[0].Line
	}
	merged.ID, err = t.git.WriteBlob(ctx, res.Merged)
	return merged, len(res.Conflicts) == 0, err
}

// withTheirs returns the merged tree with their version of each file in conflict.
func (t *Trunk) withTheirs(ctx context.Context, m Merged) (gitops.OID, error) {
	var edits []gitops.TreeEntry
	for _, c := range m.Conflicts {
		edits = append(edits, at(c.Path, c.Theirs))
	}
	return t.git.EditTree(ctx, m.Tree, edits)
}

func same(a, b gitops.TreeEntry) bool { return a.ID == b.ID && a.Mode == b.Mode }

// at gives an entry a path. The zero entry then removes that path from a tree.
func at(path string, e gitops.TreeEntry) gitops.TreeEntry {
	e.Path = path
	return e
}

// newSides returns the edits that make the changes in a tree.
func newSides(changes []gitops.Change) []gitops.TreeEntry {
	edits := make([]gitops.TreeEntry, len(changes))
	for i, c := range changes {
		edits[i] = at(c.Path, c.New)
	}
	return edits
}
