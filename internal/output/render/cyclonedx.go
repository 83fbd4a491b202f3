package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/package-url/packageurl-go"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

type bom struct {
	Schema       string `json:"$schema"`
	Format       string `json:"bomFormat"`
	SpecVersion  string `json:"specVersion"`
	SerialNumber string `json:"serialNumber"`
	Version      int    `json:"version"`
	Metadata     struct {
		Timestamp  time.Time            `json:"timestamp"`
		Tools      map[string][]bomItem `json:"tools"`
		Properties []bomProperty        `json:"properties,omitempty"`
	} `json:"metadata"`
	Components []bomItem `json:"components"`
	Services   []bomItem `json:"services"`
}

// bomItem is a component, or a service if it has no Type.
type bomItem struct {
	Ref        string        `json:"bom-ref,omitempty"`
	Type       string        `json:"type,omitempty"`
	Name       string        `json:"name"`
	Version    string        `json:"version,omitempty"`
	PURL       string        `json:"purl,omitempty"`
	Endpoints  []string      `json:"endpoints,omitempty"`
	Properties []bomProperty `json:"properties,omitempty"`
}

type bomProperty struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// WriteCycloneDX writes a CycloneDX 1.6 bill of materials: each package and local program once, and remote servers as services.
func WriteCycloneDX(w io.Writer, r *report.Report, _ View) error {
	b := bom{
		Schema: "http://cyclonedx.org/schema/bom-1.6.schema.json", Format: "CycloneDX", SpecVersion: "1.6", Version: 1,
		Components: []bomItem{}, Services: []bomItem{},
	}
	b.Metadata.Timestamp = r.GeneratedAt
	b.Metadata.Tools = map[string][]bomItem{"components": {{Type: "application", Name: "mcpvet", Version: r.Version}}}
	for _, file := range r.Files {
		if file.Status != "ok" {
			where := strings.TrimSpace(file.Machine + " " + file.Path)
			b.Metadata.Properties = append(b.Metadata.Properties, bomProperty{"mcpvet:unreadable", where})
		}
	}
	note := func(name, value string) {
		b.Metadata.Properties = append(b.Metadata.Properties, bomProperty{"mcpvet:" + name, value})
	}
	for _, spec := range r.Packages {
		note("package", spec)
	}
	for _, s := range silent(r) {
		note("silent", s.Machine)
	}
	for _, d := range differences(r) {
		note(d.Kind, who(d.Machine, d.User)+" "+describe(d))
	}
	items := map[string]bomItem{}
	for _, s := range r.Servers {
		for _, item := range bomItems(s) {
			if known, listed := items[item.Ref]; listed {
				item = known
			}
			item.Properties = append(item.Properties, bomProperty{"mcpvet:server", s.Name}, bomProperty{"mcpvet:client", s.Client})
			if s.Machine != "" {
				item.Properties = append(item.Properties, bomProperty{"mcpvet:machine", s.Machine})
			}
			if s.User != "" {
				item.Properties = append(item.Properties, bomProperty{"mcpvet:user", who(s.Machine, s.User)})
			}
			items[item.Ref] = item
		}
	}
	for _, ref := range slices.Sorted(maps.Keys(items)) {
		item := items[ref]
		slices.SortFunc(item.Properties, func(a, b bomProperty) int {
			return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
		})
		item.Properties = slices.Compact(item.Properties)
		if item.Type == "" {
			b.Services = append(b.Services, item)
		} else {
			b.Components = append(b.Components, item)
		}
	}
	b.SerialNumber = serialNumber(b)
	return WriteJSON(w, b)
}

// serialNumber is a UUID (version 8) of the content and its time, so that one report always gives one document.
func serialNumber(b bom) string {
	sum := sha256.Sum256(fmt.Append(nil, b))
	sum[6], sum[8] = sum[6]&0x0f|0x80, sum[8]&0x3f|0x80
	return fmt.Sprintf("urn:uuid:%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

func bomItems(s report.Server) []bomItem {
	var items []bomItem
	for _, pkg := range inventory.RowPackages(s) {
		item := bomItem{Type: "application", Name: pkg.Name, PURL: purl(pkg)}
		if pkg.Ecosystem == launch.OCI {
			item.Type = "container"
		}
		item.Ref = item.PURL
		if pkg.Pinned {
			item.Version = clip(exactVersion(pkg), 1024)
		} else {
			item.Properties = []bomProperty{{"mcpvet:unpinned", cmp.Or(pkg.Version, "latest")}}
			item.Ref += " " + item.Properties[0].Value
		}
		items = append(items, item)
	}
	endpoint := string(s.URL)
	if s.IsLocal() {
		endpoint = string(s.RemoteURL)
	}
	if endpoint != "" {
		items = append(items, bomItem{Ref: "service:" + endpoint, Name: s.Name, Endpoints: []string{asIRI(endpoint)}})
	}
	if len(items) == 0 && s.Command != "" {
		line := launch.Join(s.OwnWords())
		command := []bomProperty{{"mcpvet:command", line}}
		items = append(items, bomItem{Ref: "local:" + line, Type: "application", Name: s.Name, Properties: command})
	}
	return items
}

func exactVersion(pkg launch.Package) string {
	if pkg.Ecosystem == launch.NPM || pkg.Ecosystem == launch.PyPI {
		return strings.TrimLeft(pkg.Version, "=v")
	}
	return pkg.Version
}

// purl names a version only where it is exact: a tag or a range would match the wrong advisories.
func purl(pkg launch.Package) string {
	p := packageurl.PackageURL{Type: pkg.Ecosystem, Name: launch.CanonicalName(pkg.Ecosystem, pkg.Name)}
	if pkg.Pinned {
		p.Version = exactVersion(pkg)
	}
	qualify := func(key, value string) {
		p.Qualifiers = append(p.Qualifiers, packageurl.Qualifier{Key: key, Value: value})
	}
	first, rest, _ := strings.Cut(p.Name, "/")
	switch {
	case pkg.Ecosystem == launch.NPM || pkg.Ecosystem == launch.PyPI:
	case pkg.Ecosystem == launch.OCI:
		p.Type = "docker"
		if rest != "" && (strings.ContainsAny(first, ".:") || first == "localhost") {
			p.Name = rest
			qualify("repository_url", first)
		}
	case pkg.Ecosystem == launch.Git && first == "github.com" && strings.Count(rest, "/") == 1:
		p.Type, p.Name = "github", rest
	default:
		p.Type, p.Name = "generic", cmp.Or(p.Name[strings.LastIndexByte(p.Name, '/')+1:], "package")
		switch {
		case pkg.Ecosystem == launch.Git:
			qualify("vcs_url", "git+"+pkg.Name)
		case strings.Contains(pkg.Name, "://"):
			qualify("download_url", pkg.Name)
		default:
			p.Name = pkg.Name
		}
	}
	if slash := strings.LastIndexByte(p.Name, '/'); slash >= 0 {
		p.Namespace, p.Name = p.Name[:slash], p.Name[slash+1:]
	}
	return p.ToString()
}

// asIRI escapes what no URL may hold, such as the braces of a reference.
func asIRI(endpoint string) string {
	var out strings.Builder
	for i := range len(endpoint) {
		if c := endpoint[i]; isAlphanumeric(c) || strings.IndexByte("-._~:/?#[]@!$&'()*+,;=%", c) >= 0 {
			out.WriteByte(c)
		} else {
			fmt.Fprintf(&out, "%%%02X", c)
		}
	}
	parsed, err := url.Parse(out.String())
	if err == nil {
		_, err = url.PathUnescape(out.String())
	}
	if err != nil || strings.Count(endpoint, "#") > 1 || strings.ContainsAny(parsed.Path+parsed.RawQuery+parsed.Fragment, "[]") {
		// As one relative step it is valid whatever it holds.
		return url.QueryEscape(endpoint)
	}
	return out.String()
}
