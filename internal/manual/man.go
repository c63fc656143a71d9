package manual

import (
	"fmt"
	"strings"
)

const manEnding = `.SH EXIT STATUS
.TP
0
Success.
.TP
1
Failure, such as a damaged file or a band that the input lacks.
.TP
2
A command line that is wrong whatever the files hold.
.TP
130, 143, 129
Stopped by SIGINT, SIGTERM or SIGHUP.
.SH SEE ALSO
.BR gdalinfo (1),
and the full manual in
.I share/doc/pcraster
under the prefix of the installation.
`

// ManPage returns the program's page for section 1, in roff.
func (p Program) ManPage() string {
	var page strings.Builder
	mainJob := p.Commands[0]
	fmt.Fprintf(&page, ".TH %s 1 \"\" \"%s %s\" \"User Commands\"\n.nr HY 0\n.nh\n.ad l\n",
		strings.ToUpper(programName), programName, p.Version)
	fmt.Fprintf(&page, ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n", programName, roff(strings.TrimSuffix(mainJob.Summary, ".")))
	for _, command := range append([]Command{mainJob}, p.Below(mainJob)...) {
		fmt.Fprintf(&page, "%s\n.br\n", roff(p.synopsis(command)))
	}
	fmt.Fprintf(&page, ".SH EXAMPLES\n.EX\n%s\n.EE\n", roff(mainJob.exampleLines("")))
	fmt.Fprintf(&page, ".SH DESCRIPTION\n%s\n", roff(mainJob.Details))
	writeSections(&page, p.sections(mainJob))
	page.WriteString(".SH COMMANDS\n")
	for _, command := range p.listed()[1:] {
		fmt.Fprintf(&page, ".SS \"%s\"\n%s\n.PP\n.EX\n%s\n.EE\n.PP\n%s\n", roff(command.Path()), roff(command.Summary),
			roff(command.exampleLines("")), roff("Usage: "+p.synopsis(command)))
		if command.Details != "" {
			fmt.Fprintf(&page, ".PP\n%s\n", roff(command.Details))
		}
		writeSections(&page, p.sections(command))
	}
	return page.String() + manEnding
}

func writeSections(page *strings.Builder, list sections) {
	for _, s := range list {
		fmt.Fprintf(page, ".PP\n\\fI%s\\fR\n", roff(s.title))
		for _, e := range s.entries {
			fmt.Fprintf(page, ".TP\n\\fB%s\\fR\n%s\n", roff(e.term), roff(e.text))
		}
	}
}

var roffEscapes = strings.NewReplacer(
	`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`, "\n", "\n\\&")

// roff escapes text, so that it prints as it is and can be pasted into a shell.
func roff(text string) string { return `\&` + roffEscapes.Replace(text) }
