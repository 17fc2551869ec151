package annotation

import (
	"testing"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio/filetest"
)

var seedProbes = generateProbes(2, 2, 1)

// newRoleReader reads a file together with valid files in other roles, and builds a design from the result.
func newRoleReader(role Role, others ...Role) func(*testing.T, File) error {
	validFiles := files{
		RoleProbes: filetest.NewFile("probes", encodeTable(seedProbes)), RoleCDF: filetest.NewFile("cdf", encodeTextCDF(seedProbes)),
		RolePGF: filetest.NewFile("pgf", encodePGF(seedProbes)), RoleCLF: filetest.NewFile("clf", fixtureCLF),
	}
	return func(t *testing.T, f File) error {
		in := files{role: f}
		for _, other := range others {
			in[other] = validFiles[other]
		}
		a, err := Read(Input{Files: in})
		if err != nil {
			return err
		}
		for p := range iterateProbes(a) {
			if !isCanonicalSequence(p.Sequence) || min(p.PM.X, p.PM.Y, p.MM.X, p.MM.Y) < 0 {
				t.Errorf("actual the probe %+v", p)
			}
		}
		_, _ = chip.NewDesign(a, fixtureColumns, fixtureRows, chip.MismatchesAuto)
		return nil
	}
}

func FuzzTextCDF(f *testing.F) {
	filetest.FuzzReader(f, newRoleReader(RoleCDF, RoleProbes), encodeTextCDF(seedProbes))
}

func FuzzBinaryCDF(f *testing.F) {
	filetest.FuzzReader(f, newRoleReader(RoleCDF, RoleProbes), encodeBinaryCDF(seedProbes, 1, 1), encodeBinaryCDF(seedProbes, 4, 1))
}

func FuzzProbeTable(f *testing.F) {
	filetest.FuzzReader(f, newRoleReader(RoleProbes, RoleCDF), encodeTable(seedProbes), "title\r\"set\";x;y;seq;mm_x;mm_y\r\"a\"\"\";1,0;2;acgu;NA;\r")
}

func FuzzPGF(f *testing.F) {
	filetest.FuzzReader(f, newRoleReader(RolePGF, RoleCLF), encodePGF(seedProbes))
}
func FuzzCLF(f *testing.F) {
	filetest.FuzzReader(f, newRoleReader(RoleCLF, RolePGF), fixtureCLF, "probe_id,x,y\n1,0,0\n")
}
func FuzzBGP(f *testing.F) {
	filetest.FuzzReader(f, newRoleReader(RoleBGP, RolePGF, RoleCLF), encodeBGP(seedProbes))
}

func FuzzMPS(f *testing.F) {
	filetest.FuzzReader(f, newRoleReader(RoleMPS, RolePGF, RoleCLF), "#%chip_type=Fixture\nprobeset_id\tprobeset_list\ng\t100 101\n")
}

func FuzzBPMAP(f *testing.F) {
	filetest.FuzzReader(f, newRoleReader(RoleBPMAP), encodeBPMAP(seedProbes, 1), encodeBPMAP(mapProbes(seedProbes, removeMM), 3))
}

func FuzzFASTA(f *testing.F) {
	filetest.FuzzReader(f, newRoleReader(RoleFASTA), ">probe:Fixture:a:1:2; category=main\nAC\nGT\n>b:3:4\nNN\n")
}

func FuzzControls(f *testing.F) {
	filetest.FuzzReader(f, newRoleReader(RoleControls, RoleProbes), "s0_at\n", "x,y\n1,2\n", encodeTable(seedProbes))
}

func FuzzSequences(f *testing.F) {
	filetest.FuzzReader(f, func(_ *testing.T, file File) error {
		_, err := ReadSequences(file)
		return err
	}, "ACGT\nacgu\n", ">a\nAC\n", "id,sequence\n1,AC\n")
}

// FuzzSummarize covers decompression and format detection.
func FuzzSummarize(f *testing.F) {
	filetest.FuzzReader(f, func(_ *testing.T, file File) error {
		_, err := summarize(file)
		return err
	}, filetest.EncodeGzip(encodeTable(seedProbes)), filetest.EncodeZip("a", fixtureCLF, "b", "text"), []byte(encodePGF(seedProbes)), []byte("\xff\xfex\x00,\x00y\x00"))
}
