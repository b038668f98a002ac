package gitlink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	format "github.com/go-git/go-git/v5/plumbing/format/config"
)

// A config holds settings in the order of their files. Keys are spelt as git config --list
// spells them: lower case, except for the subsection.
type config []setting

type setting struct{ key, value string }

func (c config) all(key string) []string {
	var values []string
	for _, s := range c {
		if s.key == key {
			values = append(values, s.value)
		}
	}
	return values
}

func (c config) last(key string) string {
	values := c.all(key)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// subsection returns the X of a key section.X.name.
func (s setting) subsection(section, name string) (string, bool) {
	rest, inSection := strings.CutPrefix(s.key, section+".")
	subsection, named := strings.CutSuffix(rest, "."+name)
	return subsection, inSection && named
}

func (r *Repo) config(ctx context.Context) (config, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.settings != nil {
		return r.settings, nil
	}
	settings, err := r.loadConfig(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the git configuration of %s: %w", r.checkout.Root, err)
	}
	r.settings = settings
	return settings, nil
}

// loadConfig asks git, which follows includes and adds the user's settings. Without git it reads the repository's own file.
func (r *Repo) loadConfig(ctx context.Context) (config, error) {
	out, err := r.git(ctx, "", "config", "--list", "--null")
	if errors.Is(err, ErrUnavailable) || errors.Is(err, ErrNoProgram) {
		text, err := r.read(ctx, "config")
		if err != nil && !isAbsent(err) {
			return nil, err
		}
		return parseConfig(text)
	}
	var settings config
	for _, record := range records(out, "\x00") {
		key, value, _ := strings.Cut(record, "\n")
		settings = append(settings, setting{key, value})
	}
	return settings, err
}

func parseConfig(text []byte) (config, error) {
	file := format.New()
	if err := format.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff")))).Decode(file); err != nil {
		return nil, err
	}
	var settings config
	add := func(prefix string, options format.Options) {
		for _, option := range options {
			settings = append(settings, setting{prefix + "." + strings.ToLower(option.Key), option.Value})
		}
	}
	for _, section := range file.Sections {
		name := strings.ToLower(section.Name)
		add(name, section.Options)
		for _, subsection := range section.Subsections {
			add(name+"."+subsection.Name, subsection.Options)
		}
	}
	return settings, nil
}
