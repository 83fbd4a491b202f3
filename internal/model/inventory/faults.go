package inventory

import (
	"fmt"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// LaunchFaults lists why an entry whose keys are in order cannot start as it is written.
func (s *Server) LaunchFaults() []client.Problem {
	var faults []client.Problem
	for _, missing := range s.missingFiles {
		evidence := s.Dialect().Shape
		faults = append(faults, client.Problem{
			Evidence: evidence, Subject: missing, Remedy: "create the file, or remove the reference",
			Message: "the file " + missing + " is not there, so " + s.Client.Verb(evidence, "cannot load its config"),
		})
	}
	if fault, found := s.CommandFault(); found {
		faults = append(faults, fault)
	}
	return faults
}

// CommandFault is what is wrong with the command line itself, and so with every copy of it.
func (s *Server) CommandFault() (fault client.Problem, found bool) {
	l, d := s.Launch, s.Dialect()
	fault = client.Problem{Evidence: client.Confirmed, Subject: "launch", Pos: s.Word(-1).Node.Pos}
	switch {
	case l.Unsplit && strings.HasPrefix(strings.TrimSpace(s.Command), "#"):
		fault.Message, fault.Remedy = "the command is a comment, so it starts nothing", "write the program's name, or remove the entry"
	case l.Unsplit && !d.SplitsCommand:
		fault.Evidence = d.SeenRunning()
		fault.Message = "the command holds a whole command line, which " + s.Client.Verb(fault.Evidence, "takes for one program's name")
		fault.Remedy = "give the program and each argument a string of its own"
		words, err := launch.Split(s.Command)
		if err == nil && len(words) > 0 && !strings.Contains(s.Command, `\`) && !strings.Contains(words[0], "=") {
			fault.Edits = s.Respell(words[0], append(words[1:], s.Args...))
		}
	case l.Container != nil && len(l.Container.UnknownFlags) > 0:
		flag, _, _ := strings.Cut(l.Container.UnknownFlags[0], "=")
		fault.Message = fmt.Sprintf("%s stands before the image, and %s has no such flag", flag, l.Launcher)
		fault.Remedy = "move the server's own flags after the image"
	case l.Container != nil && !l.Container.Interactive:
		fault.Minor, fault.Remedy, fault.Edits = true, `add "-i" before the image`, s.AddEngineFlags("-i")
		fault.Message = "without -i the container gets no input, so a stdio server in it cannot answer"
	case len(l.StrayOperators) > 0 && !d.SplitsCommand:
		fault.Minor, fault.Remedy = true, "move the steps into a script file"
		fault.Message = fmt.Sprintf("no shell sees %s, so the program gets it as an argument", l.StrayOperators[0])
	}
	return fault, fault.Message != ""
}
