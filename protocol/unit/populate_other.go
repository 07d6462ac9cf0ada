//go:build unix && !linux

package unit

func populate([]byte) {}
