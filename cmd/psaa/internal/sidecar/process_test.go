package sidecar

import (
	"encoding/json/v2"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	psaav1 "psaa/proto/psaa/v1"
)

const expression = psaav1.Task_TASK_EXPRESSION

func TestProcessReturnsTheEngineResults(t *testing.T) {
	client, e := startServer(t, newTestConfig()).newClient(t), getSmallExperiment()
	for task, name := range tasks {
		if name.HasColumns() && name != goengine.TaskPrepare {
			actual, err := runCall(t.Context(), client, e.buildRequests(task, nil))
			checkColumns(t, actual, err, e.computeExpected(t.Context(), name))
		}
	}
}

func TestChipsAcceptAnyChunkSizeAndCELFiles(t *testing.T) {
	client, e := startServer(t, newTestConfig()).newClient(t), getSmallExperiment()
	requests := e.buildRequests(expression, func(s *start) { s.Columns, s.Rows = 0, 0 })[:2]
	requests = append(requests, newCELRequest("1.CEL", e.encodeCEL(0)), newCELRequest("", e.encodeCEL(1)))
	for i, size := range []int{37, 5000} {
		for data := range slices.Chunk(encodeArrow(e.chips[2+i]), size) {
			requests = append(requests, newValuesRequest(data, true))
		}
		requests = append(requests, newValuesRequest(nil, false))
	}
	actual, err := runCall(t.Context(), client, requests)
	checkColumns(t, actual, err, e.computeExpected(t.Context(), goengine.TaskExpression))
}

func TestSkipBadInfersTheShapeFromTheFirstValidChip(t *testing.T) {
	client, e := startServer(t, newTestConfig()).newClient(t), getSmallExperiment()
	requests := e.buildRequests(psaav1.Task_TASK_CALLS, func(s *start) {
		s.Columns, s.Rows, s.Options.SkipBad = 0, 0, new(true)
	})
	requests[2] = &request{Part: &psaav1.ProcessRequest_Fault{Fault: "lost"}}
	requests[3], requests[4] = newCELRequest("", []byte("no CEL")), newCELRequest("", e.encodeCEL(2))
	actual, err := runCall(t.Context(), client, requests)
	checkColumns(t, actual, err, e.computeExpected(t.Context(), goengine.TaskCalls)[2:])
}

func TestInvalidRequestsReturnStatusAndCause(t *testing.T) {
	client, e := startServer(t, newTestConfig()).newClient(t), getSmallExperiment()
	valid := e.buildRequests(expression, nil)
	buildModified := func(modify func(*start)) []*request { return e.buildRequests(expression, modify) }
	replace := func(i int, r *request) []*request { return slices.Replace(slices.Clone(valid), i, i+1, r) }
	analyse := func(analysis *psaav1.Analysis) func(*start) {
		return func(s *start) { s.Task, s.Analysis = psaav1.Task_TASK_ANALYSE, analysis }
	}
	reference := &request{Part: &psaav1.ProcessRequest_Reference{Reference: &psaav1.Chunk{Data: []byte("x")}}}
	for _, test := range []struct {
		requests  []*request
		code      codes.Code
		substring string
	}{
		{nil, codes.InvalidArgument, "must be a start"},
		{valid[1:], codes.InvalidArgument, "must be a start"},
		{buildModified(func(s *start) { s.Task = 99 }), codes.InvalidArgument, "must name a task"},
		{buildModified(func(s *start) { s.Options = &psaav1.Options{Model: new("best")} }), codes.InvalidArgument, `model is "best"`},
		{buildModified(func(s *start) { s.Options = &psaav1.Options{Model: new(strings.Repeat("é", 1e5))} }), codes.InvalidArgument, "model is"},
		{buildModified(func(s *start) { s.Chips = nil }), codes.InvalidArgument, "no chips"},
		{buildModified(func(s *start) { s.Chips[1].Name = "chip1" }), codes.InvalidArgument, `two chips are named "chip1"`},
		{buildModified(func(s *start) { s.Chips[1].Name = "probeset" }), codes.InvalidArgument, `a chip is named "probeset"`},
		{buildModified(func(s *start) { s.Chips = slices.Repeat(s.Chips, 251) }), codes.ResourceExhausted, "limit of 1000"},
		{buildModified(func(s *start) { s.DesignId = "abc" }), codes.NotFound, `design "abc"`},
		{slices.Delete(slices.Clone(valid), 1, 2), codes.InvalidArgument, "no design"},
		{slices.Insert(slices.Clone(valid), 1, valid[1]), codes.InvalidArgument, "two parts of the kind probes"},
		{buildModified(func(s *start) { s.Rows = -1 }), codes.InvalidArgument, "100 columns by -1 rows"},
		{buildModified(func(s *start) { s.Columns, s.Rows = 2000, 2000 }), codes.ResourceExhausted, "1048576 cells"},
		{buildModified(func(s *start) { s.Columns, s.Rows = 0, 0 }), codes.InvalidArgument, "6000 rows"},
		{buildModified(func(s *start) { s.Columns, s.Rows = 60, 100 }), codes.FailedPrecondition, "off a chip"},
		{replace(3, newValuesRequest(encodeArrow(e.chips[1][1:]), false)), codes.FailedPrecondition, "chip2: chips and annotation do not match: it has 5999 values"},
		{replace(3, newValuesRequest([]byte("1,2,3,4,5"), false)), codes.InvalidArgument, "chip2: the Arrow stream"},
		{replace(3, valid[0]), codes.InvalidArgument, "expected chip 2 (chip2) as"},
		{valid[:4], codes.InvalidArgument, "ended after 2 of the 4 chips"},
		{replace(5, newValuesRequest(encodeArrow(e.chips[3]), true)), codes.InvalidArgument, "ended before chip4 was complete"},
		{append(slices.Clone(valid), valid[5]), codes.InvalidArgument, "unexpected message after the 4 chips"},
		{slices.Insert(slices.Clone(valid), 2, reference), codes.FailedPrecondition, "not a psaa reference"},
		{buildModified(analyse(&psaav1.Analysis{Kind: "identity"}))[:4], codes.InvalidArgument, "ended after 2 of the 4 chips"},
		{buildModified(analyse(&psaav1.Analysis{Kind: "deviation", Concentrations: &psaav1.Analysis_ConcentrationsFile{}})), codes.InvalidArgument, "blank"},
		{slices.Concat(valid[:3], slices.Repeat([]*request{newValuesRequest(make([]byte, 1<<20), true)}, 257)), codes.ResourceExhausted, "chip2 exceeds the limit of 256 MiB"},
		{replace(3, newValuesRequest(make([]byte, maxMessageBytes), false)), codes.ResourceExhausted, "larger than max"},
	} {
		_, err := runCall(t.Context(), client, test.requests)
		checkStatus(t, err, test.code, test.substring)
	}
}

func TestANameIsNeverOpenedAsAPath(t *testing.T) {
	client, e := startServer(t, newTestConfig()).newClient(t), getSmallExperiment()
	probes, cel := filepath.Join(t.TempDir(), "probes.tsv"), filepath.Join(t.TempDir(), "a.CEL")
	must(0, os.WriteFile(probes, e.probes, 0o600))
	must(0, os.WriteFile(cel, e.encodeCEL(0), 0o600))
	for i, emptyRequest := range map[int]*request{1: newDesignRequest(newProbesPart(probes, nil)), 2: newCELRequest(cel, nil)} {
		requests := e.buildRequests(expression, nil)
		requests[i] = emptyRequest
		_, err := runCall(t.Context(), client, requests)
		checkStatus(t, err, codes.InvalidArgument, "blank")
	}
}

func TestDesignsAreKeyedByContentAndEvicted(t *testing.T) {
	register := func(client psaav1.PsaaServiceClient, name string, e experiment) string {
		stream := must(client.RegisterDesign(t.Context()))
		must(0, stream.Send(&psaav1.RegisterDesignRequest{Design: newProbesPart(name, e.probes)}))
		return must(stream.CloseAndRecv()).DesignId
	}
	client, replica, e := startServer(t, newTestConfig()).newClient(t), startServer(t, newTestConfig()).newClient(t), getSmallExperiment()
	id := register(client, "mine/a.tsv", e)
	if other := register(replica, "yours/a.tsv", e); other != id {
		t.Errorf("one content has the ids %s and %s", id, other)
	}
	byID := e.buildRequests(expression, func(s *start) { s.DesignId = id })
	register(client, "", newExperiment(2, 10, 10, 0))
	actual, err := runCall(t.Context(), client, byID)
	checkColumns(t, actual, err, e.computeExpected(t.Context(), goengine.TaskExpression))

	register(client, "", newExperiment(3, 10, 10, 0))
	register(client, "", newExperiment(4, 10, 10, 0))
	_, err = runCall(t.Context(), client, byID)
	checkStatus(t, err, codes.NotFound, id)
}

func TestErrorsDoNotLeakAnotherClientsFileNames(t *testing.T) {
	client, e := startServer(t, newTestConfig()).newClient(t), getSmallExperiment()
	for _, names := range [][2]string{{"/home/ann/secret.tsv", "secret.tsv"}, {"/home/bob/secret.tsv", "secret.tsv"}, {"probes.tsv", "probes.tsv"}} {
		requests := e.buildRequests(expression, func(s *start) { s.Columns, s.Rows = 60, 100 })
		requests[1] = newDesignRequest(newProbesPart(names[0], e.probes))
		_, err := runCall(t.Context(), client, requests)
		checkStatus(t, err, codes.FailedPrecondition, ": "+names[1]+" puts a probe")
	}
}

func TestTheProtocolHasEveryOptionAndRole(t *testing.T) {
	requested := &psaav1.Options{
		Model: new("psaa"), Temperature: new(40.0), Sodium: new(0.5), Magnesium: new(0.01), Energies: new("text"),
		Tb: new(0.2), Cutoff: new(-2.0), Tune: new(true), Threshold: new(9.0), Mismatches: new("none"),
		AllowMixedTypes: new(true), TrustAnnotation: new(true), SkipBad: new(true), Threads: new(int32(3)),
		Level: new("gene"), Normalize: new(false), ChipType: new("type"), RmMask: new(true), RmOutliers: new(true),
	}
	options, _ := must(newService(Limits{Threads: 8, MaxDesigns: 1}, false)).decodeOptions(requested) // only the energies are invalid
	var actual, expected map[string]any
	must(0, json.Unmarshal(must(json.Marshal(options)), &actual))
	must(0, json.Unmarshal(must(protojson.MarshalOptions{UseProtoNames: true}.Marshal(requested)), &expected))
	if !maps.Equal(actual, expected) {
		t.Errorf("decoded %v from %v", actual, expected)
	}
	for _, role := range annotation.Roles {
		if new(psaav1.DesignPart).ProtoReflect().Descriptor().Fields().ByTextName(string(role)) == nil {
			t.Errorf("DesignPart has no field %s", role)
		}
	}
}
