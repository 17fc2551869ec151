package sidecar

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"psaa/goengine"
	"psaa/goengine/chip"
	psaav1 "psaa/proto/psaa/v1"
)

// writeFiles writes the experiment to a directory, and returns a modifier that makes a start refer to the files.
func (e experiment) writeFiles(directory string) (useChipPaths, useAnnotationPath func(*start)) {
	probesPath := filepath.Join(directory, "probes.tsv")
	must(0, os.WriteFile(probesPath, e.probes, 0o600))
	for i, name := range e.getChipNames() {
		must(0, os.WriteFile(filepath.Join(directory, name+".CEL"), e.encodeCEL(i), 0o600))
	}
	return func(s *start) {
			for _, c := range s.Chips {
				c.Path = []byte(filepath.Join(directory, c.Name+".CEL"))
			}
		}, func(s *start) {
			s.LocalAnnotation = &psaav1.LocalAnnotation{Paths: map[string][]byte{"probes": []byte(probesPath)}}
		}
}

func TestOnlyAPrivateServerOpensPaths(t *testing.T) {
	config, e := newTestConfig(), getSmallExperiment()
	sharedServer := startServer(t, config)
	config.IsPrivate = true
	privateServer := startServer(t, config)
	useChipPaths, useAnnotationPath := e.writeFiles(t.TempDir())
	for _, requests := range [][]*request{
		e.buildRequests(expression, useChipPaths)[:2],
		slices.Delete(e.buildRequests(expression, useAnnotationPath), 1, 2),
	} {
		actual, err := runCall(t.Context(), privateServer.newClient(t), requests)
		checkColumns(t, actual, err, e.computeExpected(t.Context(), goengine.TaskExpression))
		_, err = runCall(t.Context(), sharedServer.newClient(t), requests)
		checkStatus(t, err, codes.PermissionDenied, "requires a private server")
	}

	local := psaav1.NewLocalServiceClient(sharedServer.dial(t))
	_, err := local.ListChips(t.Context(), &psaav1.ListChipsRequest{})
	for _, err := range []error{
		err,
		waitForStatus(must(local.ReadChip(t.Context(), &psaav1.ReadChipRequest{}))),
		waitForStatus(must(local.ResolveDesign(t.Context()))),
		waitForStatus(must(local.Fetch(t.Context(), &psaav1.FetchRequest{}))),
	} {
		checkStatus(t, err, codes.Unimplemented, "unknown service")
	}
}

// setAllFields sets every field to a nonzero value, so that a field that the encoding omits fails the test.
func setAllFields(value reflect.Value) {
	switch value.Kind() {
	case reflect.Struct:
		for _, field := range value.Fields() {
			setAllFields(field)
		}
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		setAllFields(value.Index(0))
	case reflect.Map:
		value.Set(reflect.ValueOf(map[string]string{"key": strings.Repeat("v", 2<<20)})) // larger than the JSON header
	case reflect.String:
		value.SetString("é\n")
	case reflect.Bool:
		value.SetBool(true)
	default:
		value.Set(reflect.ValueOf(7).Convert(value.Type()))
	}
}

func TestParsedAnnotationRoundTrip(t *testing.T) {
	expected := new(chip.Annotation)
	setAllFields(reflect.ValueOf(expected).Elem())
	expected.Probes = append(expected.Probes,
		chip.Probe{PM: chip.Position{X: 1, Y: 2}, MM: chip.Position{X: 3, Y: 4}, InterrogationPosition: -5, HasPosition: true},
		chip.Probe{Set: "a", Sequence: "C", Category: "b", Control: true})
	content := must(encodeAnnotation(expected))
	if actual, err := decodeAnnotation(content); !reflect.DeepEqual(actual, expected) {
		t.Errorf("the decoded annotation differs; error: %v", err)
	}

	expected.Targets[0].PM.X++
	header, _, _ := bytes.Cut(content, []byte("\n"))
	for name, invalid := range map[string][]byte{
		"a target without a probe": must(encodeAnnotation(expected)),
		"an unknown field":         bytes.Replace(content, []byte("Source"), []byte("Origin"), 1),
		"other columns":            slices.Concat(header, []byte("\n"), encodeArrow([]float64{1})),
		"truncated":                content[:len(content)-9],
	} {
		if _, err := decodeAnnotation(invalid); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
