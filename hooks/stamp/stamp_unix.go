//go:build unix

package stamp

import "golang.org/x/sys/unix"

// Of returns the stamp of a file, or of what a link points to.
func Of(file string) Stamp { return by(unix.Stat, file) }

// OfLink is Of, but does not follow a link.
func OfLink(file string) Stamp { return by(unix.Lstat, file) }

func by(stat func(string, *unix.Stat_t) error, file string) Stamp {
	var info unix.Stat_t
	if stat(file, &info) != nil {
		return Stamp{}
	}
	return Stamp{info.Size, info.Ino, info.Ctim.Nano()}
}
