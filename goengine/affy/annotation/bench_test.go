package annotation

import (
	"testing"

	"psaa/goengine/internal/fileio/filetest"
	"psaa/goengine/table"
	"psaa/internal/shareddata"
)

func BenchmarkReadAnnotation(b *testing.B) {
	path := func(name string) File { return File{Path: shareddata.Path(b, "data/"+name)} }
	u95 := files{RoleProbes: path("annotation/HG-U95Av2_probe_tab.gz")}
	grouping := filetest.Must(Read(Input{Files: u95}))
	frame := table.New("")
	for i := range grouping.Probes {
		p := &grouping.Probes[i]
		frame.Append(table.NewField("set", p.Set), table.NewField("x", int(p.PM.X)), table.NewField("y", int(p.PM.Y)), table.NewField("sequence", p.Sequence))
		p.Sequence = ""
	}
	for name, in := range map[string]Input{
		"U95 table":     {Files: u95},
		"U95 from R":    {Probes: frame, Grouping: grouping},
		"Clariom table": {Files: files{RoleProbes: path("annotation/Clariom_S_Human_probes.tsv.gz")}},
		"text CDF":      {Files: files{RoleCDF: path("hg-focus/HG-Focus.zip")}},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				filetest.Must(Read(in))
			}
		})
	}
}
