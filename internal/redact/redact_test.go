package redact

import (
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	for _, c := range [][2]string{
		{"https://me:p@ss@example.org/a.tif?sig=1&b=2", "https://example.org/a.tif"},
		{"`/vsicurl/http://me:pw@example.org/a.tif?sig=1' not recognized", "`/vsicurl/http://example.org/a.tif' not recognized"},
		{"open s3://key:secret@bucket/a.tif?x=y: no such file", "open s3://bucket/a.tif: no such file"},
		{"/vsicurl?url=https%3A%2F%2Fme%3Apw%40example.org", "/vsicurl"},
		{"https:/me:pw@example.org/a.tif?sig=1", "https:/example.org/a.tif"},
		{"PG:dbname=x password='a b' table=y", "PG:dbname=x password=*** table=y"},
		{"is me@home.tif there? yes", "is me@home.tif there? yes"},
	} {
		if got := Text(c[0]); got != c[1] {
			t.Errorf("Text(%q) = %q, want %q", c[0], got, c[1])
		}
	}
}

func TestNamesWithSpaces(t *testing.T) {
	for name, want := range map[string]string{
		"http://h/a b.tif?sig=S1":                                    "http://h/a b.tif",
		`http://h/a.tif?rscd=attachment; filename="a.tif"&sig=S2`:    "http://h/a.tif",
		"/vsicurl?header.Authorization=Bearer S3&url=http://h/a.tif": "/vsicurl",
		"/vsizip/{/vsicurl/http://h/a b.zip?id={4} S4}/c.tif":        "/vsizip/{/vsicurl/http://h/a b.zip}/c.tif",
		`NETCDF:"/vsicurl/http://h/a.nc?sig=S 5":noise`:              `NETCDF:"/vsicurl/http://h/a.nc":noise`,
		"http://me:S 6@h/a.tif":                                      "http://h/a.tif",
		"what now? a.tif":                                            "what now? a.tif",
	} {
		Remember(name)
		if got := Name(name); got != want {
			t.Errorf("Name(%q) = %q, want %q", name, got, want)
		}
		if got := Text("cannot open " + name + ": no such file"); got != "cannot open "+want+": no such file" {
			t.Errorf("the message about %q is %q", name, got)
		}
	}
}

func FuzzSecretsAreRemoved(f *testing.F) {
	f.Add(`NETCDF:"/vsicurl/`, "a b/c.nc", `":v`)
	f.Add("/vsizip/{/vsicurl/", "c.zip", "}/d.tif")
	f.Fuzz(func(t *testing.T, before, file, after string) {
		const secret = "s3cr3t"
		if strings.Contains(before+file+after, secret) || strings.ContainsAny(before+file, "?") || strings.ContainsAny(file, `{}"`) {
			return
		}
		if got := Name(before + "https://u:" + secret + "@127.0.0.1/" + file + "?sig=" + secret + after); strings.Contains(got, secret) {
			t.Error(got)
		}
	})
}
