package recommend

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/feature/stack"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// maxEvidence keeps a monorepo from listing a dependency once for each of its packages.
const maxEvidence = 5

// detect fills in each need's evidence, and gives the needs that have some.
func detect(needs []*need, project *stack.Project) []*need {
	// Every new Laravel project lists these, whether it uses them or not.
	var boilerplate []pattern
	if len(project.Find(stack.Dependency, "laravel/framework")) > 0 {
		boilerplate = appendPatterns(nil, stack.Variable, []string{"AWS_", "MEMCACHED_", "REDIS_"}, "*")
	}
	var found []*need
	for _, n := range needs {
		n.doubtful = append(n.doubtful, boilerplate...)
		n.gather(project)
		if len(n.evidence) > 0 {
			found = append(found, n)
		}
	}
	namesDatabase := slices.ContainsFunc(found, func(n *need) bool {
		return slices.Contains([]string{"postgres", "mysql", "sqlite", "sqlserver", "supabase", "neon", "mongodb", "clickhouse"}, n.name)
	})
	hasForge := slices.ContainsFunc(found, func(n *need) bool { return n.hosted != "" && n.shows(stack.Remote) })
	return slices.DeleteFunc(found, func(n *need) bool {
		// A .github folder stays behind when a project moves to another forge.
		if n.name == "sql" && namesDatabase || n.hosted != "" && hasForge && !n.shows(stack.Remote) {
			n.evidence = nil
		}
		return n.evidence == nil
	})
}

func (n *need) gather(project *stack.Project) {
	for _, p := range n.signs {
		signs := project.Find(p.kind, p.text)
		if len(signs) == 0 {
			continue
		}
		doubted := map[stack.Sign]bool{}
		for _, doubt := range n.doubtful {
			if doubt.kind == p.kind && len(doubt.text) >= len(p.text) {
				for _, sign := range project.Find(doubt.kind, doubt.text) {
					doubted[sign] = true
				}
			}
		}
		for _, sign := range signs {
			known := slices.ContainsFunc(n.evidence, func(s stack.Sign) bool { return s.Kind == sign.Kind && s.Name == sign.Name })
			if !doubted[sign] && !known && (len(n.evidence) < maxEvidence || !n.shows(sign.Kind)) {
				n.evidence = append(n.evidence, sign)
			}
		}
	}
}

func (n *need) shows(kind stack.Kind) bool {
	return slices.ContainsFunc(n.evidence, func(s stack.Sign) bool { return s.Kind == kind })
}

// selfHosted reports that the project has remotes, and none on the forge's own site.
func (n *need) selfHosted(project *stack.Project) bool {
	remotes := project.Find(stack.Remote, "*")
	return n.hosted != "" && len(remotes) > 0 && !slices.ContainsFunc(remotes, func(s stack.Sign) bool {
		// ssh.github.com is the site, and so are aliases of an SSH config such as github.com-work and github-work.
		return strings.HasPrefix(strings.TrimPrefix(s.Name, "ssh.")+"-", n.hosted+"-") || !strings.Contains(s.Name, ".")
	})
}

func summarise(project *stack.Project, found []*need) report.AdviceStack {
	names := func(part string) []string {
		names := []string{}
		for _, n := range found {
			if n.part == part {
				names = append(names, n.name)
			}
		}
		slices.Sort(names)
		return slices.Compact(names)
	}
	return report.AdviceStack{
		Languages:  report.List(project.Languages),
		Frameworks: names("framework"), Databases: names("db"), Infra: names("infra"), Needs: names("need"),
	}
}
