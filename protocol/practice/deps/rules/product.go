package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-evergreen/git-evergreen/protocol/practice/deps/manifests"
	"github.com/git-evergreen/git-evergreen/protocol/practice/deps/versions"
)

func (p Product) rules() (out []Rule) {
	slug := strings.NewReplacer(" ", "-", ":", "-")
	for _, c := range p.Cycles {
		if c.EOL == "" && !c.Ended {
			continue
		}
		name := cmp.Or(p.Label, p.Name) + " " + c.Name
		summary := name + " gets no more fixes."
		if c.EOL != "" {
			summary = fmt.Sprintf("%s gets no fixes after %s.", name, c.EOL)
		}
		if c.Older {
			name, summary = name+" and older", summary+" Older releases ended no later."
		}
		sources := p.Sources
		if c.Source != nil {
			sources = []Source{*c.Source}
		}
		purls := append(slices.Clone(p.PURLs), manifests.Product(p.Name))
		out = append(out, Rule{
			ID: slug.Replace("product." + p.Name + "." + c.Name + ".end-of-life"), Product: p.Name,
			PURL: purls[0], Also: purls[1:], Vers: cmp.Or(c.Vers, p.vers(c)),
			Event: EndOfLife, Deadline: c.EOL, Title: name + ": end of life", Summary: strings.TrimSpace(summary + " " + p.Note),
			Replacement: cmp.Or(p.Replacement, p.successor(c)), Sources: sources, Provenance: Provenance{ObservedAt: p.ObservedAt},
		})
	}
	return out
}

// vers is the range of a cycle. The last minor before a listed x.0 reaches up
// to it, so that a requirement such as ^3.2 lies wholly within the cycles.
func (p Product) vers(c Cycle) string {
	numbers, rest := versions.Release(c.Name)
	if len(numbers) == 0 || rest != "" {
		return versions.Generic.Exactly(c.Name).Vers()
	}
	end, major := versions.Next(numbers), versions.Next(numbers[:1])
	var next string
	for _, other := range p.Cycles {
		if versions.Generic.Compare(other.Name, c.Name) > 0 && (next == "" || versions.Generic.Compare(other.Name, next) < 0) {
			next = other.Name
		}
	}
	if len(numbers) == 2 && versions.Generic.Compare(next, major) == 0 {
		end = major
	}
	if c.Older {
		return "vers:generic/<" + end
	}
	return "vers:generic/>=" + c.Name + "|<" + end
}

// successor names the cycle of the same family that the rules know to last longest.
func (p Product) successor(c Cycle) string {
	family := func(name string) string { return name[:strings.IndexAny(name+"0", "0123456789")] }
	best := c
	for _, other := range p.Cycles {
		if family(other.Name) == family(c.Name) && other.EOL > best.EOL && versions.Generic.Compare(other.Name, c.Name) > 0 {
			best = other
		}
	}
	label := cmp.Or(p.Label, p.Name)
	if best == c {
		return "a supported release of " + label
	}
	return fmt.Sprintf("a supported release of %s (%s ends on %s)", label, best.Name, best.EOL)
}
