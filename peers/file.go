package peers

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
)

// fileFormat is the version of the engine file's format.
const fileFormat = 1

const maxFileSize = 1 << 20

type engineFile struct {
	Format         int       `toml:"format"`
	Name           string    `toml:"name"`
	Command        string    `toml:"command"`
	VersionCommand string    `toml:"version_command"`
	Ties           Ties      `toml:"ties"`
	Features       []Feature `toml:"features"`
	KnownFailures  []struct {
		Pattern string `toml:"pattern"`
		Reason  string `toml:"reason"`
	} `toml:"known_failures"`
}

// Load reads an engine file. Its commands find the file's folder in ENGINE_DIR.
func Load(path string) (Program, error) {
	f, err := os.Open(path)
	if err != nil {
		return Program{}, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if err != nil {
		return Program{}, err
	}
	if len(text) > maxFileSize {
		return Program{}, fmt.Errorf("%s: an engine file may hold at most 1 MiB", path)
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return Program{}, err
	}
	p, err := parse(string(text))
	if err != nil {
		return Program{}, fmt.Errorf("%s: %w", path, err)
	}
	p.Env = []string{"ENGINE_DIR=" + dir}
	return p, nil
}

func parse(text string) (Program, error) {
	// A multi-line command saved with CRLF would hand the shell its CRs.
	text = strings.ReplaceAll(text, "\r\n", "\n")

	// The format is read alone, as a later one may give any key a new meaning.
	var head struct{ Format int }
	if _, err := toml.Decode(text, &head); err == nil && head.Format > fileFormat {
		return Program{}, fmt.Errorf("format %d is newer than this release, which reads format %d", head.Format, fileFormat)
	}
	var file engineFile
	meta, err := toml.Decode(text, &file)
	switch {
	case err != nil:
		return Program{}, err
	case file.Format != fileFormat:
		return Program{}, fmt.Errorf("an engine file needs the line: format = %d", fileFormat)
	case len(meta.Undecoded()) > 0:
		return Program{}, fmt.Errorf("unknown key %q", meta.Undecoded()[0].String())
	case !regexp.MustCompile(`^[\pL\pN][\pL\pN._+-]*$`).MatchString(file.Name):
		return Program{}, fmt.Errorf("name %q must be one word of letters, digits and . _ + -", file.Name)
	case strings.TrimSpace(file.Command) == "":
		return Program{}, errors.New("command is missing")
	}
	p := Program{
		Name: file.Name, Command: file.Command, VersionCommand: file.VersionCommand,
		Ties: file.Ties, Features: file.Features,
	}
	for _, known := range file.KnownFailures {
		if known.Pattern == "" || known.Reason == "" {
			return Program{}, errors.New("a known failure needs a pattern and a reason")
		}
		pattern, err := regexp.Compile(known.Pattern)
		if err != nil {
			return Program{}, fmt.Errorf("known failure: %w", err)
		}
		p.KnownFailures = append(p.KnownFailures, KnownFailure{pattern, known.Reason})
	}
	return p, nil
}
