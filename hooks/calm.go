package hooks

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-evergreen/git-evergreen/hooks/stamp"
)

// A Calm is the finding that no unit needs attention, with what it rests on.
// While that stands, a session starts without git and without reading a unit.
// It is a cache.
type Calm struct {
	Key         string    // the program and the environment
	From, Until time.Time // when it holds
	HasUnits    bool      // the repository that the session is in has some
	Files       []string  // any change to one of them ends it
}

const calmLayout = "1 %q %d %d %t %x"

// ReadCalm returns the calm in a file, and whether it still stands.
func ReadCalm(file, key string, now time.Time) (c Calm, stands bool) {
	data, _ := os.ReadFile(file)
	head, files, _ := strings.Cut(string(data), "\x00")
	var from, until int64
	var sum uint64
	if _, err := fmt.Sscanf(head, calmLayout, &c.Key, &from, &until, &c.HasUnits, &sum); err != nil {
		return Calm{}, false
	}
	c.From, c.Until, c.Files = time.Unix(from, 0), time.Unix(until, 0), strings.Split(files, "\x00")
	if c.Key != key || now.Before(c.From) || !now.Before(c.Until) {
		return Calm{}, false
	}
	current, _ := stamp.Sum(c.Files) // a file that was cut short fails here too
	return c, current == sum
}

// Write keeps the calm, unless a file may have changed after readAt, when the reading began.
func (c Calm) Write(file string, readAt time.Time) {
	sum, latest := stamp.Sum(c.Files)
	if !stamp.Settled(latest, readAt) {
		return
	}
	head := fmt.Sprintf(calmLayout, c.Key, c.From.Unix(), c.Until.Unix(), c.HasUnits, sum)
	// Without it the next hook only takes longer.
	_ = os.MkdirAll(filepath.Dir(file), 0o777)
	_ = os.WriteFile(file, []byte(head+"\x00"+strings.Join(c.Files, "\x00")), 0o666)
}
