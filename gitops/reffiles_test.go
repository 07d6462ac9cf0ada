package gitops_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-evergreen/git-evergreen/gitops"
	"github.com/git-evergreen/git-evergreen/gitops/gittest"
)

func TestRefsReadFromFilesAreGits(t *testing.T) {
	r := gittest.New(t)
	agree := func(state string, r *gitops.Repo) {
		t.Helper()
		for _, name := range []string{"HEAD", "refs/heads/a", "refs/heads/a/b", "refs/heads/a-b", "refs/heads/é", "refs/heads/none",
			"refs/remotes/origin/HEAD", "refs/remotes/origin/dangling", "refs/evergreen/offer", "refs/bisect/bad"} {
			want, _ := r.Run(t.Context(), "rev-parse", "-q", "--verify", name) // a failure is "none"
			if got, err := r.Resolve(t.Context(), name); string(got) != want || err != nil {
				t.Errorf("%s: %s is %q (%v), git says %q", state, name, got, err, want)
			}
		}
		for _, prefix := range []string{"refs/heads/", "refs/heads/a/", "refs/remotes/", "refs/evergreen/", "refs/notes/"} {
			refs, err := r.Refs(t.Context(), prefix)
			var got strings.Builder
			for _, ref := range refs {
				fmt.Fprintln(&got, ref.ID, ref.Name)
			}
			want, _ := r.Run(t.Context(), "for-each-ref", "--format=%(objectname) %(refname)", prefix)
			if strings.TrimSpace(got.String()) != want || err != nil || want != "" && !r.MayHaveRefs(prefix) {
				t.Errorf("%s: under %s (%v):\n%sgit says:\n%s", state, prefix, err, &got, want)
			}
		}
	}
	agree("unborn", r)
	gittest.Commit(t, r, "one", map[string]string{"f": "1"})
	for _, ref := range []string{"heads/a/b", "heads/a-b", "remotes/origin/main", "evergreen/offer", "bisect/bad"} {
		gittest.Git(t, r, "update-ref", "refs/"+ref, "HEAD")
	}
	gittest.Git(t, r, "tag", "-m", "peeled", "v1")
	gittest.Git(t, r, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
	gittest.Git(t, r, "symbolic-ref", "refs/remotes/origin/dangling", "refs/remotes/origin/gone")
	agree("loose", r)
	gittest.Git(t, r, "pack-refs", "--all")
	agree("packed", r)
	gittest.Commit(t, r, "two", map[string]string{"f": "2"})
	gittest.Git(t, r, "update-ref", "refs/evergreen/offer", "HEAD")
	gittest.Git(t, r, "branch", "é")
	agree("moved since packing", r)

	dir := filepath.Join(t.TempDir(), "linked")
	gittest.Git(t, r, "worktree", "add", "--detach", dir, "HEAD~")
	linked, err := gitops.Open(dir, r.Environ())
	if err != nil {
		t.Fatal(err)
	}
	defer linked.Close()
	agree("a linked work tree", linked)
}
