package app

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/git-evergreen/git-evergreen/gitops"
	"github.com/git-evergreen/git-evergreen/hooks/stamp"
	"github.com/git-evergreen/git-evergreen/protocol/config"
	"github.com/git-evergreen/git-evergreen/protocol/practice/client"
	"github.com/git-evergreen/git-evergreen/trunk/repo"
)

// sessionStart is how a repository stood when a session began, so that the
// session is credited with its own changes alone. Files are told by their times:
// "git status" would hold up every start, for seconds in a large repository.
type sessionStart struct {
	head gitops.OID
	tips []gitops.OID // of the branches
	at   int64        // the time of the file that holds this, and so by the file system's clock
}

// sessionStartFile has HEAD on its first line, and then a line for each tip.
func sessionStartFile(r *repo.Repo, session string) string {
	return r.StatePath(sessionNotesFolder, hashedName(session)+".start")
}

// usesEvergreen is false in a repository that has nothing to do with us, where a
// hook installed for every project runs too.
func (a *App) usesEvergreen(ctx context.Context, r *repo.Repo) bool {
	if r.Git == nil || r.Git.WorkTree == "" {
		return false
	}
	if _, err := os.Stat(r.Abs(config.File)); err == nil {
		return true
	}
	if a.calm != nil {
		return a.calm.HasUnits
	}
	units, _ := r.Units(ctx)
	return len(units) > 0
}

// beginSession forgets what the session was told, which has left its context, and
// notes its start. A compaction is the same piece of work, and keeps its start.
func (a *App) beginSession(ctx context.Context, r *repo.Repo, p client.Payload) error {
	sessionNotesFile(r, p.Session).remove()
	if !a.usesEvergreen(ctx, r) || p.Source == "compact" && readSessionStart(r, p.Session) != nil {
		return nil
	}
	head, err := r.Git.Resolve(ctx, "HEAD")
	if err != nil {
		return err
	}
	branches, err := r.Git.Refs(ctx, "refs/heads/")
	if err != nil {
		return err
	}
	text := []byte(head + "\n")
	for _, branch := range branches {
		text = append(text, branch.ID+"\n"...)
	}
	file := sessionStartFile(r, p.Session)
	os.Remove(file) // ext4 waits for the disk when a file is truncated and written again
	if err = os.MkdirAll(filepath.Dir(file), 0o777); err == nil {
		err = os.WriteFile(file, text, 0o666)
	}
	return err
}

// readSessionStart returns nil for a session whose start was not seen.
func readSessionStart(r *repo.Repo, session string) *sessionStart {
	file := sessionStartFile(r, session)
	data, _ := os.ReadFile(file)
	head, tips, whole := strings.Cut(string(data), "\n")
	if !whole {
		return nil
	}
	start := &sessionStart{head: gitops.OID(head), at: stamp.Of(file).Changed}
	for tip := range strings.FieldsSeq(tips) {
		start.tips = append(start.tips, gitops.OID(tip))
	}
	return start
}

// removals holds, for each tracked file that was missing when a session last
// ended, the start of the first session that saw it so.
type removals struct {
	Version int              `json:"version"`
	SeenBy  map[string]int64 `json:"seen_by"`
}

// changedSince returns those of the files that changed after the start. A removal
// leaves no time but its folder's, so those that an earlier session saw are remembered.
func (s *sessionStart) changedSince(r *repo.Repo, files []string) ([]string, error) {
	store := memoryFileOf(r, sessionNotesFolder, "removals in "+r.Root)
	earlier, now := removals{}, removals{Version: 1, SeenBy: map[string]int64{}}
	_ = store.load(&earlier, now.Version) // without it a removal may be credited twice, no worse
	var changed []string
	for _, file := range files {
		last := stamp.OfLink(r.Abs(file)).Changed
		if last == 0 {
			now.SeenBy[file] = cmp.Or(earlier.SeenBy[file], s.at)
			last = min(now.SeenBy[file], folderChanged(r, file))
		}
		if last >= s.at {
			changed = append(changed, file)
		}
	}
	if maps.Equal(now.SeenBy, earlier.SeenBy) {
		return changed, nil
	}
	return changed, store.save(now)
}

// folderChanged returns the time of the nearest folder above a missing file.
func folderChanged(r *repo.Repo, file string) (at int64) {
	for at == 0 && file != "." {
		file = path.Dir(file)
		at = stamp.Of(r.Abs(file)).Changed
	}
	return at
}
