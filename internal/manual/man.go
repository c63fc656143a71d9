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
func ManPage(program Command, version string) string {
	var page strings.Builder
	summary, _, _ := strings.Cut(program.Summary, ".")
	fmt.Fprintf(&page, ".TH %s 1 \"\" \"%s %s\" \"User Commands\"\n.nr HY 0\n.nh\n.ad l\n",
		strings.ToUpper(program.Name), program.Name, version)
	fmt.Fprintf(&page, ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n", program.Name, roff(summary))
	for _, command := range append([]Command{program}, program.Commands...) {
		fmt.Fprintf(&page, "%s\n.br\n", roff(command.Synopsis))
	}
	fmt.Fprintf(&page, ".SH DESCRIPTION\n%s\nFlags stand before, between or after the files; "+
		"\\fB\\-\\-\\fR ends them.\n.SH OPTIONS\n", roff(program.Summary))
	writeFlagsAndExamples(&page, program)
	page.WriteString(".SH COMMANDS\n")
	for _, command := range program.all()[1:] {
		fmt.Fprintf(&page, ".SS \"%s\"\n%s\n.PP\n%s\n", roff(command.Path), roff(command.Synopsis), roff(command.Summary))
		writeFlagsAndExamples(&page, command)
	}
	return page.String() + manEnding
}

func writeFlagsAndExamples(page *strings.Builder, command Command) {
	for _, flag := range command.Flags {
		if flag.Names[0] == "help" && command.Path != command.Name {
			continue // once is enough
		}
		fmt.Fprintf(page, ".TP\n\\fB%s\\fR \\fI%s\\fR\n%s\n", roff(strings.Join(flag.spellings(), ", ")),
			roff(flag.Placeholder), roff(flag.Help))
	}
	fmt.Fprintf(page, ".PP\nExamples:\n.PP\n.EX\n%s\n.EE\n", roff(command.Examples))
}

// roff escapes text, so that it prints as it is and can be pasted into a shell.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`, "\n", "\n\\&").Replace(text)
}
