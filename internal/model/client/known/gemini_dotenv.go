package known

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// provideGeminiDotEnv fills the references that the shell leaves unset from the first .env that Gemini CLI finds.
func provideGeminiDotEnv(site *client.Site, c *client.Client, e *client.Entry) {
	var unset []string
	for _, value := range e.Values {
		for _, ref := range client.References(value.Text) {
			if _, isSet := site.Machine.LookupEnv(ref.Name); !isSet && ref.Style&client.Environment != 0 {
				unset = append(unset, ref.Name)
			}
		}
	}
	if len(unset) == 0 || site.Extent != client.Everywhere {
		return
	}
	own, inProject := firstDotEnv(site, c, "~/.gemini/.env", "~/.env"), firstDotEnv(site, c, "./.gemini/.env", "./.env")
	if e.Source.InProject() && inProject != nil {
		own, inProject = inProject, nil
	}
	e.FromCheckout = map[string]string{}
	for _, name := range unset {
		if value, isSet := own[name]; isSet {
			e.Provide(name, value)
		}
		if value, isSet := inProject[name]; isSet {
			e.FromCheckout[name] = value
		}
	}
}

// firstDotEnv passes over a file that cannot be read: its variables then count as unset, and are reported so.
func firstDotEnv(site *client.Site, c *client.Client, templates ...string) map[string]string {
	for _, template := range templates {
		for _, file := range site.Paths(c, template) {
			variables, err := document.ReadDotEnv(file)
			if err == nil {
				return variables
			}
		}
	}
	return nil
}
