package jsondoc

import (
	"slices"
	"strconv"
	"strings"
)

// Canonical returns a text that two values share exactly when they mean the
// same: key order, white space, escapes and "30.0" for "30" make no difference.
func (v Value) Canonical() string {
	if !v.IsContainer() && v.Kind() != String {
		return v.canonicalWord()
	}
	return string(v.appendCanonical(make([]byte, 0, len(v)+1)))
}

func (v Value) appendCanonical(text []byte) []byte {
	switch v.Kind() {
	case Object:
		text = append(text, '{')
		for _, m := range v.sortedMembers() {
			text = append(strconv.AppendQuote(text, m.key), ':')
			text = append(m.value.appendCanonical(text), ',')
		}
		return append(text, '}')
	case Array:
		text = append(text, '[')
		for _, element := range v.Items() {
			text = append(element.Value.appendCanonical(text), ',')
		}
		return append(text, ']')
	case String:
		return strconv.AppendQuote(text, v.Text())
	}
	return append(text, v.canonicalWord()...)
}

// canonicalWord keeps digits as text: a float would round a large number.
func (v Value) canonicalWord() string {
	word := string(v)
	if strings.Contains(word, ".") && !strings.ContainsAny(word, "eE") {
		return strings.TrimSuffix(strings.TrimRight(word, "0"), ".")
	}
	return word
}

type keyedValue struct {
	key   string
	value Value
}

// sortedMembers has the last of each repeated key.
func (v Value) sortedMembers() []keyedValue {
	members := make([]keyedValue, 0, 8)
	for _, m := range v.Items() {
		members = append(members, keyedValue{m.Key.Text(), m.Value})
	}
	slices.Reverse(members)
	slices.SortStableFunc(members, func(a, b keyedValue) int { return strings.Compare(a.key, b.key) })
	return slices.CompactFunc(members, func(a, b keyedValue) bool { return a.key == b.key })
}
