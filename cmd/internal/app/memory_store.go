package app

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/git-evergreen/git-evergreen/protocol/unit"
	"github.com/git-evergreen/git-evergreen/trunk/repo"
)

// memoryFile is a file that only this clone has: a reader's marks, a branch's
// handover or a session's state. Where a sandbox makes the git directory read-only
// it is written to the temporary folder, and the later of the two copies counts.
type memoryFile struct{ path, spare string }

// hashedName stands for a key, such as a branch's name, that need not be a file name on every system.
func hashedName(key string) string { return fmt.Sprintf("%.10x", sha256.Sum256([]byte(key))) }

func memoryFileOf(r *repo.Repo, folder, key string) memoryFile {
	return memoryFileNamed(r, folder, hashedName(key)+".json")
}

func memoryFileNamed(r *repo.Repo, folder, name string) memoryFile {
	path := r.StatePath(folder, name)
	return memoryFile{path, filepath.Join(os.TempDir(), fmt.Sprint("git-evergreen-memory-", os.Getuid()), hashedName(path)+".json")}
}

// spareIsPrivate reports that no other user can have put a file in the spare folder.
func (f memoryFile) spareIsPrivate() bool {
	info, err := os.Lstat(filepath.Dir(f.spare))
	return err == nil && info.IsDir() && (runtime.GOOS == "windows" || info.Mode().Perm() == 0o700)
}

// current returns the path of the copy that counts.
func (f memoryFile) current() string {
	if spare, err := os.Stat(f.spare); err == nil && f.spareIsPrivate() {
		if main, err := os.Stat(f.path); err != nil || !main.ModTime().After(spare.ModTime()) {
			return f.spare
		}
	}
	return f.path
}

// load reads the file into value, unless its format is newer than version. A
// missing file leaves value as it is.
func (f memoryFile) load(value any, version int) error {
	path := f.current()
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var format struct{ Version int }
	if err == nil {
		err = json.Unmarshal(data, &format)
	}
	if err == nil && format.Version > version {
		err = errors.New("a newer git-evergreen wrote it")
	}
	if err == nil {
		err = json.Unmarshal(data, value)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be read: %w", path, err)
	}
	return nil
}

func (f memoryFile) save(value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return f.write(data)
}

// jot is write without the wait for the disk, for what a crash may lose.
func (f memoryFile) jot(data []byte) error {
	os.Remove(f.path) // ext4 waits all the same when a file is truncated and written again
	if os.WriteFile(f.path, data, 0o666) == nil {
		return nil
	}
	return f.write(data)
}

func (f memoryFile) write(data []byte) error {
	err := unit.WriteAtomic(f.path, data)
	if err == nil {
		os.Remove(f.spare)
		return nil
	}
	if os.MkdirAll(filepath.Dir(f.spare), 0o700) == nil && f.spareIsPrivate() && unit.WriteAtomic(f.spare, data) == nil {
		return nil
	}
	return err
}

func (f memoryFile) remove() {
	os.Remove(f.path)
	if f.spareIsPrivate() {
		os.Remove(f.spare)
	}
}
