package jsondoc

import "strings"

// Each function here returns the offset past something that starts at an offset.

func skipSpace(text string, at int) int {
	const spaces = 1<<' ' | 1<<'\n' | 1<<'\t' | 1<<'\r'
	for at < len(text) && uint64(1)<<text[at]&spaces != 0 {
		at++
	}
	return at
}

// skipExtra passes white space and comments.
func skipExtra(text string, at int) int {
	for {
		if at = skipSpace(text, at); at == len(text) || text[at] != '/' {
			return at
		}
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			at += len(comment)
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			at += strings.Index(rest[2:], "*/") + len("/**/")
		default:
			return at
		}
	}
}

// skipWord passes what may be a number, true, false or null.
func skipWord(text string, at int) int {
	for ; at < len(text); at++ {
		if c := text[at]; (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') && c != '.' && c != '-' && c != '+' {
			break
		}
	}
	return at
}

func skipString(text string, at int) int {
	for {
		at += 1 + strings.IndexByte(text[at+1:], '"')
		before := at - 1
		for text[before] == '\\' {
			before--
		}
		if backslashes := at - 1 - before; backslashes%2 == 0 {
			return at + 1
		}
	}
}

func skipValue(text string, at int) int {
	switch text[at] {
	case '"':
		return skipString(text, at)
	case '{', '[':
		return skipContainer(text, at)
	}
	return skipWord(text, at)
}

// structural marks the bytes that matter in finding the end of a container.
var structural = [256]bool{'"': true, '/': true, '{': true, '}': true, '[': true, ']': true}

func skipContainer(text string, at int) int {
	for depth := 0; ; {
		for !structural[text[at]] {
			at++
		}
		switch text[at] {
		case '"':
			at = skipString(text, at)
		case '/':
			at = skipExtra(text, at)
		case '{', '[':
			at, depth = at+1, depth+1
		default:
			if at, depth = at+1, depth-1; depth == 0 {
				return at
			}
		}
	}
}
