//go:build !unix

package unit

func readPlain(string) (data []byte, done bool, err error) { return nil, false, nil }
