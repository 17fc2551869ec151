package rpackage_test

import (
	"errors"
	"testing"

	"psaa/goengine/affy/rpackage"
	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/goengine/internal/rdata/rdatatest"
)

// These schemas describe a chip of 4 columns by 3 rows.
const (
	expressionSchema = `
		CREATE TABLE featureSet (fsetid, man_fsetid); INSERT INTO featureSet VALUES (1, 'b_at'), (2, 'a_at'), (3, 'AFFX-BkGr-GC03_st');
		CREATE TABLE pmfeature (fid, fsetid, x, y); INSERT INTO pmfeature VALUES (6, 2, 1, 1), (1, 1, 0, 0);
		CREATE TABLE mmfeature (fid, fsetid, fidpm); INSERT INTO mmfeature VALUES (5, 1, 1), (12, 2, NULL);
		CREATE TABLE bgfeature (fid, fsetid); INSERT INTO bgfeature VALUES (3, 3)`
	exonSchema = `
		CREATE TABLE featureSet (fsetid, type); INSERT INTO featureSet VALUES (11, 1), (12, 1), (13, 2);
		CREATE TABLE type_dict (type, type_id); INSERT INTO type_dict VALUES (1, 'main'), (2, 'control->bgp->antigenomic');
		CREATE TABLE pmfeature (fid, fsetid, atom, x, y); INSERT INTO pmfeature VALUES (1, 11, 1, 0, 0), (6, 12, 2, 1, 1), (7, 13, 3, 2, 1);
		CREATE TABLE core_mps (meta_fsetid, transcript_cluster_id, fsetid); INSERT INTO core_mps VALUES (100000, 'TC1', 11);
		CREATE TABLE extended_mps AS SELECT * FROM core_mps; INSERT INTO extended_mps VALUES (100000, 'TC1', 12);
		CREATE TABLE full_mps AS SELECT * FROM extended_mps; INSERT INTO full_mps VALUES (200, 'TC2', 12)`
	htaSchema     = exonSchema + `; ALTER TABLE featureSet ADD man_fsetid; UPDATE featureSet SET man_fsetid = 'PSR' || fsetid`
	genericSchema = `
		CREATE TABLE pmfeature (fid, x, y, sequence); INSERT INTO pmfeature VALUES (1, 0, 0, 'AAC'), (6, 1, 1, 'GGT');
		CREATE TABLE mps1pm (fsetid, fid); INSERT INTO mps1pm VALUES (1, 6); CREATE TABLE mps2pm (fsetid, fid); INSERT INTO mps2pm VALUES (1, 1), (1, 6);
		CREATE TABLE featureSet1 (fsetid, man_fsetid); INSERT INTO featureSet1 VALUES (1, 'exon');
		CREATE TABLE featureSet2 (fsetid, man_fsetid); INSERT INTO featureSet2 VALUES (1, 'gene')`
)

func readSchema(t *testing.T, schema string, options rpackage.Options) (*chip.Annotation, error) {
	options.Columns, options.Rows = 4, 3
	return rpackage.Read(filetest.NewFile("pd.test", rdatatest.EncodeDatabasePackage(t, "pd.test", "oligo", schema)), options)
}

func TestSchemasAndTargets(t *testing.T) {
	for _, test := range []struct {
		schema             string
		options            rpackage.Options
		grouped, ungrouped string
	}{
		{expressionSchema, rpackage.Options{}, "b_at:0,0/0,1 a_at:1,1 AFFX-BkGr-GC03_st:2,0!", ""},
		{expressionSchema, rpackage.Options{OmitBackgroundSets: true}, "b_at:0,0/0,1 a_at:1,1", ":2,0!"},
		{exonSchema, rpackage.Options{}, "100000:0,0", ":1,1 :2,1!"},
		{exonSchema, rpackage.Options{Target: "extended"}, "100000:0,0 100000:1,1", ":2,1!"},
		{exonSchema, rpackage.Options{Target: "full"}, "100000:0,0 100000:1,1 200:1,1", ":2,1!"},
		{exonSchema, rpackage.Options{Target: "probeset"}, "11:0,0 12:1,1 13:2,1!", ""},
		{htaSchema, rpackage.Options{}, "TC1:0,0", ":1,1 :2,1!"},
		{htaSchema, rpackage.Options{Target: "probeset"}, "PSR11:0,0 PSR12:1,1 PSR13:2,1!", ""},
		{genericSchema, rpackage.Options{}, "exon:1,1=GGT", ":0,0=AAC"},
		{genericSchema, rpackage.Options{Target: "mps2"}, "gene:0,0=AAC gene:1,1=GGT", ""},
		{"CREATE TABLE pmfeature (fid, x, y); INSERT INTO pmfeature VALUES (6, 1, 1)", rpackage.Options{}, "6:1,1", ""},
	} {
		a := filetest.Must(readSchema(t, test.schema, test.options))
		if grouped, ungrouped := formatProbes(a.Probes), formatProbes(a.Ungrouped); grouped != test.grouped || ungrouped != test.ungrouped {
			t.Errorf("%+v gives %q and %q, expected %q and %q", test.options, grouped, ungrouped, test.grouped, test.ungrouped)
		}
	}
}

func TestInvalidTargetAndCells(t *testing.T) {
	_, err := readSchema(t, exonSchema, rpackage.Options{Target: "gene"})
	if filetest.RequireError(t, err, "core or extended or full or probeset"); !errors.Is(err, rpackage.ErrInvalidTarget) {
		t.Errorf("%q is not ErrInvalidTarget", err)
	}
	for _, change := range []string{"INSERT INTO pmfeature VALUES (13, 11, 4, 0, 3)", "UPDATE pmfeature SET fid = y * 9 + x + 1"} {
		if _, err := readSchema(t, exonSchema+";"+change, rpackage.Options{}); !errors.Is(err, chip.ErrChipTypeMismatch) {
			t.Errorf("the error after %q is %v", change, err)
		}
	}
}
