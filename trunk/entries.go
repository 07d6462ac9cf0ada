package trunk

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/git-evergreen/git-evergreen/gitops"
	"github.com/git-evergreen/git-evergreen/protocol/entry"
	"github.com/git-evergreen/git-evergreen/protocol/jsondoc"
	"github.com/git-evergreen/git-evergreen/protocol/unit"
	"github.com/git-evergreen/git-evergreen/trunk/repo"
)

// changedUnits groups the files that differ between two trees by their unit's
// folder. Files of no unit are under "".
func (t *Trunk) changedUnits(ctx context.Context, from, to gitops.OID) (map[string][]gitops.Change, error) {
	changes, err := t.git.DiffTrees(ctx, from, to)
	if err != nil {
		return nil, err
	}
	layouts, units := t.layouts(ctx, from, to), map[string][]gitops.Change{}
	for _, c := range changes {
		dir, err := layouts.FolderOf(c.Path)
		if err != nil {
			return nil, err
		}
		units[dir] = append(units[dir], c)
	}
	return units, nil
}

// changedLogs returns those of a unit's logs and archives that are among the changes.
func changedLogs(u *unit.Unit, changes []gitops.Change) []*unit.Log {
	var logs []*unit.Log
	for _, kind := range entry.Kinds() {
		for _, c := range changes {
			switch c.Path {
			case path.Join(u.Path, u.LogFile(kind)):
				logs = append(logs, u.Log(kind))
			case path.Join(u.Path, u.ArchiveFile(kind)):
				logs = append(logs, u.Archive(kind))
			}
		}
	}
	return logs
}

// KeysOf returns a unit's entries of one kind by their keys, archived ones
// included. u may be nil.
func KeysOf(u *unit.Unit, kind entry.Kind) map[string]*entry.Entry {
	keys := map[string]*entry.Entry{}
	if u != nil {
		for _, e := range slices.Concat(u.Log(kind).Entries, u.Archive(kind).Entries) {
			keys[e.Key()] = e
		}
	}
	return keys
}

// addedEntries lists the entries that to has and from lacks, in one unit's
// folder or, for "", in all. A unit that has moved counts as new.
func (t *Trunk) addedEntries(ctx context.Context, from, to gitops.OID, only string) ([]Placed, error) {
	return t.pickEntries(ctx, from, to, only, nil, func(_, _ *entry.Entry) bool { return false })
}

// pickEntries is addedEntries, with those that both have and that also picks.
// It follows the given moves; only is a folder of to.
func (t *Trunk) pickEntries(ctx context.Context, from, to gitops.OID, only string, moves unitMoves, also func(was, now *entry.Entry) bool) ([]Placed, error) {
	if only != "" {
		a, errA := t.git.Entry(ctx, from, moves.from(only))
		b, errB := t.git.Entry(ctx, to, only)
		if a == b && errA == nil && errB == nil {
			return nil, nil
		}
	}
	units, err := t.changedUnits(ctx, from, to)
	var added []Placed
	for _, dir := range slices.Sorted(maps.Keys(units)) {
		if dir == "" || only != "" && dir != only {
			continue
		}
		u := t.openUnit(ctx, to, dir)
		if u == nil {
			continue
		}
		before := sync.OnceValue(func() *unit.Unit { return t.openUnit(ctx, from, moves.from(dir)) })
		for _, log := range changedLogs(u, units[dir]) {
			had := KeysOf(before(), log.Kind)
			for _, e := range log.Entries {
				if was := had[e.Key()]; was == nil || also(was, e) {
					added = append(added, Placed{known: was != nil, Entry: e, Dir: dir, Unit: u, File: log.File, Archived: log.Archive})
				}
			}
		}
	}
	return added, err
}

// withoutEntries returns the tree to, less those of its entries that from lacks
// and that drop picks.
func (t *Trunk) withoutEntries(ctx context.Context, from, to gitops.OID, drop func(dir string, e *entry.Entry) bool) (gitops.OID, error) {
	units, err := t.changedUnits(ctx, from, to)
	if err != nil {
		return "", err
	}
	for dir, changes := range units {
		files := repo.NewTreeFiles(ctx, t.git, to, dir)
		u, _ := unit.Open(files, dir)
		if dir == "" || u == nil {
			continue
		}
		var restore []gitops.TreeEntry
		dropped := false
		for _, log := range changedLogs(u, changes) {
			had := KeysOf(t.openUnit(ctx, from, dir), log.Kind)
			picked := slices.DeleteFunc(slices.Clone(log.Entries), func(e *entry.Entry) bool { return had[e.Key()] != nil || !drop(dir, e) })
			if len(picked) == 0 || log.Err() != nil {
				continue
			}
			dropped = true
			log.Remove(picked...)
			if err := u.Save(log); err != nil {
				return "", err
			}
			// Adding an entry also adds blank lines, or a whole new file.
			file := path.Join(dir, log.File)
			old, _ := t.git.ReadFile(ctx, from, file)
			if old == nil && len(log.Entries) == 0 && t.openUnit(ctx, from, dir) != nil || slices.Equal(strings.Fields(string(old)), strings.Fields(log.String())) {
				e, _ := t.git.Entry(ctx, from, file)
				restore = append(restore, at(file, e))
			}
		}
		if !dropped {
			continue
		}
		if to, err = files.Tree(); err != nil {
			return "", err
		}
		if to, err = t.git.EditTree(ctx, to, restore); err != nil {
			return "", err
		}
	}
	return t.withoutBareCounts(ctx, from, to)
}

// withoutBareCounts takes back a change to a unit that is nothing but its
// counts: all that is left when its new entries stay back.
func (t *Trunk) withoutBareCounts(ctx context.Context, from, to gitops.OID) (gitops.OID, error) {
	units, err := t.changedUnits(ctx, from, to)
	if err != nil {
		return "", err
	}
	var restore []gitops.TreeEntry
	for dir, changes := range units {
		if c := changes[0]; len(changes) == 1 && c.Path == path.Join(dir, unit.StateFile) && t.sameButCounts(ctx, c.Old, c.New) {
			restore = append(restore, c.Old)
		}
	}
	return t.git.EditTree(ctx, to, restore)
}

// sameButCounts compares two state files as data, their counts aside.
func (t *Trunk) sameButCounts(ctx context.Context, a, b gitops.TreeEntry) bool {
	var states [2]string
	for i, e := range []gitops.TreeEntry{a, b} {
		data, readErr := t.git.ReadBlob(ctx, e.ID)
		doc, err := jsondoc.Parse(data)
		if readErr != nil || err != nil {
			return false
		}
		doc.Delete("counts")
		states[i] = doc.Find().Canonical()
	}
	return states[0] == states[1]
}
