package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
)

// The glob library matches one name at a time here. Its own walk would hold
// whole folders in memory, and has no limit on braces.

const (
	maxBraceGroups = 100
	maxPatterns    = 10_000
)

var errTooManyBraces = fmt.Errorf("a glob may have up to %d brace groups, which stand for up to %d patterns", maxBraceGroups, maxPatterns)

// isGlob reports whether a path on which Stat failed is a pattern. To some
// systems a pattern is not a missing name but an impossible one.
func isGlob(path string, statErr error) bool {
	const invalidNameOnWindows = syscall.Errno(123)
	return strings.ContainsAny(path, "*?[{") && (isMissing(statErr) ||
		errors.Is(statErr, syscall.ENAMETOOLONG) || errors.Is(statErr, invalidNameOnWindows))
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (l *lister) addGlob(glob place) error {
	if err := checkGlob(glob.path); err != nil {
		return named(glob.String(), err)
	}
	before := l.roots
	err := expandBraces(glob.path, func(expanded string) error {
		dir, pattern := doublestar.SplitPattern(expanded)
		if err := l.targets.checkReach(glob, glob.at(dir), pattern); err != nil {
			return err
		}
		return l.addMatches(glob.at(dir), strings.Split(pattern, "/"))
	})
	if err == nil && l.roots == before {
		return named(glob.String(), errors.New("no file matches"))
	}
	return err
}

func checkGlob(pattern string) error {
	if !doublestar.ValidatePattern(pattern) {
		return doublestar.ErrBadPattern
	}
	if strings.Count(pattern, "{") > maxBraceGroups {
		return errTooManyBraces
	}
	patterns := 0
	return expandBraces(pattern, func(string) error {
		if patterns++; patterns > maxPatterns {
			return errTooManyBraces
		}
		return nil
	})
}

// expandBraces calls f with each pattern that a valid one stands for: for
// a{b,c}, with ab and ac.
func expandBraces(pattern string, f func(string) error) error {
	var cuts []int // of the first group: its two braces, and its own commas
	depth, inClass := 0, false
	for i := 0; i < len(pattern) && (depth > 0 || cuts == nil); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case inClass || c == '[':
			inClass = c != ']'
		case c == '{' && depth > 0:
			depth++
		case c == '}' && depth > 1:
			depth--
		case c == '{' || c == ',' && depth == 1:
			depth, cuts = 1, append(cuts, i)
		case c == '}' && depth == 1:
			depth, cuts = 0, append(cuts, i)
		}
	}
	if cuts == nil {
		return f(pattern)
	}
	before, after := pattern[:cuts[0]], pattern[cuts[len(cuts)-1]+1:]
	for i := range cuts[1:] {
		if err := expandBraces(before+pattern[cuts[i]+1:cuts[i+1]]+after, f); err != nil {
			return err
		}
	}
	return nil
}

// addMatches adds what the names of a pattern match below p. An empty last name
// is a final slash, which matches only folders.
func (l *lister) addMatches(p place, names []string) error {
	if len(names) > 0 && names[0] != "" && !strings.ContainsAny(names[0], `*?[\`) {
		return l.addMatches(p.child(names[0]), names[1:])
	}
	info, err := p.disk.Stat(p.path)
	switch {
	case isMissing(err) || err == nil && len(names) > 0 && !info.IsDir():
		return nil
	case err != nil:
		return named(p.String(), err)
	case !slices.ContainsFunc(names, func(name string) bool { return name != "" && name != "**" }):
		return l.addRoot(p, info)
	case names[0] == "" || names[0] == "**" && names[1] == "**":
		return l.addMatches(p, names[1:])
	case names[0] == "**":
		if err := l.addMatches(p, names[1:]); err != nil {
			return err
		}
	}
	return l.eachVisible(p, func(child place, entry fs.DirEntry) error {
		descend := names[0] == "**"
		if descend && !entry.IsDir() || !descend && !doublestar.MatchUnvalidated(names[0], entry.Name()) {
			return nil
		}
		switch err := checkNotHive(child, entry); {
		case err != nil:
			return err
		case descend:
			return l.addMatches(child, names)
		case len(names) > 1:
			return l.addMatches(child, names[1:])
		}
		info, err := l.follow(child, entry) // a broken link is an error here
		if err != nil {
			return err
		}
		return l.addRoot(child, info)
	})
}
