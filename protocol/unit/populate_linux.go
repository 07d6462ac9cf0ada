package unit

import "golang.org/x/sys/unix"

// populate has the system give a large buffer its pages in one step. Taking them
// one by one is most of the time that reading a log takes.
func populate(buffer []byte) {
	if len(buffer) >= 64<<10 { // from 32 KB, Go starts a buffer on a page
		_ = unix.Madvise(buffer, unix.MADV_POPULATE_WRITE) // new in Linux 5.14
	}
}
