//go:build unix

package unit

import (
	"io/fs"
	"syscall"
)

// readPlain reads a regular file that is no link in four system calls, where
// package os takes seven; most commands do little but this. It reports false to
// leave any other file to readChecked.
func readPlain(path string) (data []byte, done bool, err error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, err == syscall.ENOENT, &fs.PathError{Op: "open", Path: path, Err: err} //nolint:errorlint // a bare errno
	}
	defer syscall.Close(fd) //nolint:errcheck // it was only read
	var info syscall.Stat_t
	if syscall.Fstat(fd, &info) != nil || info.Mode&syscall.S_IFMT != syscall.S_IFREG || info.Size > MaxFileSize {
		return nil, false, nil
	}
	data = make([]byte, info.Size)
	populate(data)
	n, err := syscall.Read(fd, data)
	return data, n == len(data) && err == nil, nil
}
