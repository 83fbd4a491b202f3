package edit

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

const freezeFlag = "--before="

func (c *Candidate) freeze(before int, date string) {
	if before > 0 && slices.Contains([]string{"-p", "--package"}, c.server.Args[before-1]) {
		before--
	}
	c.server.Args = slices.Insert(c.server.Args, before, freezeFlag+date)
}

func freezesOf(s *inventory.Server) []freeze {
	const variable = "npm_config_before"
	var dates []string
	for _, option := range s.Launch.Options {
		if date, isFreeze := strings.CutPrefix(option, freezeFlag); isFreeze {
			dates = append(dates, date)
		}
	}
	for _, set := range s.Launch.Env {
		if strings.EqualFold(set.Name, variable) {
			dates = append(dates, set.Value)
		}
	}
	var found []freeze
	for _, value := range s.Values {
		if value.Role == client.Env && strings.EqualFold(value.Name, variable) {
			found = append(found, freeze{value.Node, value.Text})
		}
		// The launcher's options come before the server's own, so the first word with the date is the one.
		at := slices.IndexFunc(dates, func(date string) bool { return strings.Contains(value.Text, date) })
		if at >= 0 && (value.Role == client.Argument || value.Role == client.Command) {
			found, dates = append(found, freeze{value.Node, dates[at]}), slices.Delete(dates, at, at+1)
		}
	}
	return slices.DeleteFunc(found, func(f freeze) bool { return f.date == "" || secret.HasReference(f.date) })
}

// freezeDate is the day up to which npx may take dependencies: today, which npm reads as its first moment in UTC,
// or tomorrow if the package itself came out since.
func (p *Pinner) freezeDate(ctx context.Context, pinned target.Target) string {
	const day = 24 * time.Hour
	date := p.Now().UTC().Truncate(day)
	if published, isKnown := p.published(ctx, pinned); isKnown && !published.Before(date) {
		date = date.Add(day)
	}
	return date.Format(time.DateOnly)
}

// thawed is a freeze's own date if the release came out before it, and else the date that a new freeze would get.
func (p *Pinner) thawed(ctx context.Context, date string, to target.Target) string {
	if to.Kind != target.NPM {
		return date
	}
	limit, err := time.Parse(time.DateOnly, date)
	if err != nil {
		limit, _ = time.Parse(time.RFC3339, date) // a date in another form is renewed
	}
	published, isKnown := p.published(ctx, to)
	if isKnown && !published.After(limit) || limit.After(p.Now()) {
		return date
	}
	return p.freezeDate(ctx, to)
}

// published is when a release came out on npm, and zero where the registry keeps no dates.
func (p *Pinner) published(ctx context.Context, release target.Target) (date time.Time, isKnown bool) {
	date, isKnown = p.dates[release]
	if isKnown || p.Offline {
		return date, isKnown
	}
	pkg, err := p.Services.NPM.Package(ctx, release.Name)
	if err != nil {
		return date, false
	}
	if p.dates == nil {
		p.dates = map[target.Target]time.Time{}
	}
	p.dates[release] = pkg.Published(release.Version)
	return p.dates[release], true
}
