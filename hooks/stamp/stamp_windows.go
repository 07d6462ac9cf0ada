package stamp

import (
	"os"
	"syscall"
)

// Of returns the stamp of a file, or of what a link points to.
func Of(file string) Stamp { return from(os.Stat(file)) }

// OfLink is Of, but does not follow a link.
func OfLink(file string) Stamp { return from(os.Lstat(file)) }

func from(info os.FileInfo, err error) Stamp {
	if err != nil {
		return Stamp{}
	}
	s := Stamp{Size: info.Size(), Changed: info.ModTime().UnixNano()}
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok { // a copy keeps its original's time of writing
		s.Changed = max(s.Changed, data.CreationTime.Nanoseconds())
	}
	return s
}
