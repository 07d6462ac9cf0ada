package gitops

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// Whatever the files hold, an answer that is not left to git is an object id.
func FuzzRefFiles(f *testing.F) {
	const id = "0123456789012345678901234567890123456789"
	f.Add("ref: refs/heads/main\n", "# pack-refs with: peeled\n"+id+" refs/heads/main\n^"+id+"\n")
	f.Add("ref: HEAD", "x refs/heads/main\n")
	f.Add("ref: refs/heads/../../config", id+" refs/heads/\n")
	f.Fuzz(func(t *testing.T, head, packed string) {
		dir := t.TempDir()
		if err := errors.Join(os.WriteFile(filepath.Join(dir, "HEAD"), []byte(head), 0o666), os.WriteFile(filepath.Join(dir, "packed-refs"), []byte(packed), 0o666)); err != nil {
			t.Fatal(err)
		}
		r := &Repo{GitDir: dir, CommonDir: dir}
		refs, listed := r.readRefs([]string{"refs/heads/"})
		if !listed {
			refs = nil
		}
		if value, read := r.readRef("HEAD"); read && value != "" {
			refs = append(refs, Ref{"HEAD", value})
		}
		for _, ref := range refs {
			if _, isID := asOID(string(ref.ID)); !isID {
				t.Errorf("%s is %q", ref.Name, ref.ID)
			}
		}
	})
}
