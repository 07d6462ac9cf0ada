package trunk

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/git-evergreen/git-evergreen/gitops"
	"github.com/git-evergreen/git-evergreen/protocol/entry"
	"github.com/git-evergreen/git-evergreen/protocol/unit"
	"github.com/git-evergreen/git-evergreen/trunk/repo"
)

// Finding what is beyond HEAD reads two versions of every log that differs, and
// each search and recall needs it. The last answer is kept under the commits
// that decide it, so it cannot be stale, only out of use.

// beyondFormat changes with these types, and with what counts as an entry.
const beyondFormat = 2

type beyondCache struct {
	Key   string
	Units []cachedUnit
}

// Texts are bytes, because JSON would mend a string that is not UTF-8.
type cachedUnit struct {
	Commit  gitops.OID
	Where   Place
	Dir     string // in HEAD
	Folder  string // in Commit
	State   []byte
	Entries []cachedEntry
}

type cachedEntry struct {
	Kind            entry.Kind
	File, Section   string
	Line            int
	Text            []byte
	Archived, Known bool
}

func (at standing) key() string { return fmt.Sprint(beyondFormat, at) }

func (t *Trunk) beyondFile() string { return filepath.Join(t.git.GitDir, "evergreen", "beyond.json") }

func (t *Trunk) cachedBeyond(ctx context.Context, at standing) (picked []Placed, found bool) {
	if at.head == at.tip && at.own == "" && len(at.refused) == 0 {
		return nil, true
	}
	var cache beyondCache
	if data, err := os.ReadFile(t.beyondFile()); err != nil || json.Unmarshal(data, &cache) != nil || cache.Key != at.key() {
		return nil, false
	}
	for _, c := range cache.Units {
		files := unit.Overlay{Base: repo.NewTreeFiles(ctx, t.git, c.Commit, c.Folder), Written: unit.Memory{unit.StateFile: c.State}}
		u, _ := unit.Open(files, c.Folder) // fails only without a state file
		for _, kept := range c.Entries {
			e := entry.FromText(kept.Kind, string(kept.Text))
			e.Line, e.Section = kept.Line, kept.Section
			picked = append(picked, Placed{Entry: e, Unit: u, Dir: c.Dir, File: kept.File, Archived: kept.Archived, Where: c.Where, known: kept.Known})
		}
	}
	return picked, true
}

// cacheBeyond may fail, as in a sandbox: the next command then only takes longer.
func (t *Trunk) cacheBeyond(at standing, picked []Placed) {
	cache := beyondCache{Key: at.key()}
	for i, p := range picked {
		if i == 0 || p.Unit != picked[i-1].Unit {
			state, err := p.Unit.Files.ReadFile(unit.StateFile)
			if err != nil {
				return
			}
			cache.Units = append(cache.Units, cachedUnit{Commit: p.commit, Where: p.Where, Dir: p.Dir, Folder: p.Unit.Path, State: state})
		}
		c := &cache.Units[len(cache.Units)-1]
		c.Entries = append(c.Entries, cachedEntry{p.Kind, p.File, p.Section, p.Line, []byte(p.Text), p.Archived, p.known})
	}
	data, err := json.Marshal(cache)
	if err != nil {
		return
	}
	// It need not wait for the disk: half of it is no JSON, and so no cache. Each
	// writer has a file of its own, so that two cannot mix theirs.
	file := t.beyondFile()
	_ = os.MkdirAll(filepath.Dir(file), 0o777)
	os.Remove(file)
	if f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err == nil {
		_, _ = f.Write(data)
		f.Close()
	}
}
