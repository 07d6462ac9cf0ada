package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-evergreen/git-evergreen/gitops"
	"github.com/git-evergreen/git-evergreen/hooks"
	"github.com/git-evergreen/git-evergreen/protocol/practice/shift"
	"github.com/git-evergreen/git-evergreen/protocol/unit"
	"github.com/git-evergreen/git-evergreen/trunk/repo"
)

// shiftGuard refuses a plain commit, and any push, on the branch of a running
// shift, and a push of its commits from anywhere. Without one it starts no
// process and reads no input, which may be nil. No variable turns it off.
func (a *App) shiftGuard(ctx context.Context, hook string, input io.Reader) error {
	r, err := a.Clone()
	if err != nil {
		return nil //nolint:nilerr // outside a repository there is no shift
	}
	s, err := shiftStore(r).Latest()
	if errors.Is(err, shift.ErrNone) || err == nil && s.Status != shift.Running {
		return nil
	} else if err != nil {
		return err
	}
	branch, err := r.Git.Branch(ctx)
	guarded := branch == s.Branch
	if !guarded && hook == hooks.PrePush && input != nil {
		guarded, err = sendsShift(ctx, r.Git, s, hooks.ReadPushedRefs(input))
	}
	if !guarded || err != nil {
		return err
	}
	why := "so a commit needs 'git evergreen shift review' and then 'git evergreen shift commit'"
	if hook == hooks.PrePush {
		why = "and a shift never pushes"
	}
	return &hooks.Refusal{Reason: fmt.Sprintf("a shift is running on %s, %s; 'git evergreen shift stop' ends it", s.Branch, why)}
}

// sendsShift reports whether a push holds the shift's branch or, under any name, a commit that passed its gate.
func sendsShift(ctx context.Context, git *gitops.Repo, s *shift.State, pushed []hooks.PushedRef) (bool, error) {
	var revisions []byte
	for _, ref := range pushed {
		if ref.Name == "refs/heads/"+s.Branch {
			return true, nil
		}
		revisions = fmt.Appendf(revisions, "^%s\n", ref.ID)
	}
	// Every later commit of the shift descends from its first.
	first := slices.IndexFunc(s.Tasks, func(t *shift.Task) bool { return t.Status == shift.Committed })
	if first < 0 || len(pushed) == 0 {
		return false, nil
	}
	unsent, err := git.Exec(ctx, gitops.Cmd{Args: []string{"rev-list", "-1", s.Tasks[first].Commit, "--stdin"}, Stdin: revisions})
	return len(unsent) == 0, err
}

// fenceHooks are the hooks of the agents that 'shift run' starts. Git runs the
// last one even under --no-verify, and for every branch.
func fenceHooks() map[string]string {
	const refuse = "echo 'evergreen: a shift is running: leave your changes in the files. It commits them after review, and nothing is pushed.' >&2; exit 1"
	return map[string]string{
		hooks.PreCommit: refuse,
		hooks.PrePush:   refuse,
		"reference-transaction": `[ "$1" = prepared ] || exit 0
while read -r old new ref; do
	case $ref in refs/heads/* | refs/tags/* | refs/stash | refs/notes/evergreen/reviews)
		[ "$new" = "$(git rev-parse -q --verify "$ref")" ] || { ` + refuse + `; }
	esac
done`,
	}
}

// shiftFence returns git settings, in the form of GIT_CONFIG_PARAMETERS, under
// which no branch of this repository moves and no push finds its remote. They
// need no wiring, and do not reach the repositories that a project's tests make.
// (GIT_CONFIG_KEY_0 would not do: a client may keep variables with KEY in their name from its shell.)
func shiftFence(ctx context.Context, r *repo.Repo, s *shift.State) (string, error) {
	folder := shiftStore(r).Path(s.ID, "fence")
	for name, script := range fenceHooks() {
		path := filepath.Join(folder, name)
		if err := unit.WriteAtomic(path, []byte("#!/bin/sh\n"+script+"\n")); err != nil {
			return "", err
		}
		if err := os.Chmod(path, 0o755); err != nil {
			return "", err
		}
	}
	config, err := r.Git.Config(ctx)
	if err != nil {
		return "", err
	}
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	text := fmt.Sprintf("[core]\n\thooksPath = \"%s\"\n[gc]\n\tauto = 0\n[url \"a-shift-never-pushes://\"]\n\tpushInsteadOf = \"\"\n", quoted(filepath.ToSlash(folder)))
	for _, remote := range config.Remotes() {
		// Git takes the longest match, and leaves a pushurl out of pushInsteadOf.
		text += fmt.Sprintf("\tpushInsteadOf = \"%s\"\n", quoted(config.RemoteURL(remote)))
		for _, url := range config.All("remote." + remote + ".pushurl") {
			text += fmt.Sprintf("\tinsteadOf = \"%s\"\n", quoted(url))
		}
	}
	file := filepath.Join(folder, "config")
	if err := unit.WriteAtomic(file, []byte(text)); err != nil {
		return "", err
	}
	pattern := strings.NewReplacer("[", `\[`, "*", `\*`, "?", `\?`).Replace(filepath.ToSlash(r.Git.CommonDir))
	word := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	include := func(gitDir string) string {
		return word("includeIf.gitdir:"+gitDir+".path") + "=" + word(filepath.ToSlash(file))
	}
	return include(pattern) + " " + include(pattern+"/worktrees/*"), nil
}
