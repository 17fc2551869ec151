package sidecar

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"psaa/cmd/psaa/internal/arrowio"
	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/cel"
	"psaa/goengine/chip"
	"psaa/goengine/table"
	psaav1 "psaa/proto/psaa/v1"
)

type (
	request = psaav1.ProcessRequest
	start   = psaav1.ProcessRequest_Start
)

const testModel = goengine.ModelNM

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newTestConfig() Config {
	return Config{
		MaxJobs: 4, MaxWaiting: 64, MaxChips: 1000, MaxCells: 1 << 20, MaxDesigns: 2,
		Grace: time.Minute, Log: slog.New(slog.DiscardHandler),
	}
}

type testServer struct {
	address string
	stop    context.CancelFunc
	wait    func() error
}

func startServer(t testing.TB, config Config) testServer {
	t.Helper()
	listener := must(Listen("127.0.0.1:0", false))
	ctx, stop := context.WithCancel(t.Context())
	serveResult := goengine.Go(func() error { return Serve(ctx, listener, config) })
	wait := sync.OnceValue(func() error { return <-serveResult })
	t.Cleanup(func() {
		stop()
		if err := wait(); err != nil {
			t.Error(err)
		}
	})
	return testServer{FormatAddress(listener), stop, wait}
}

func (s testServer) dial(t testing.TB) *grpc.ClientConn {
	connection := must(grpc.NewClient(s.address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy(),
		grpc.WithStaticStreamWindowSize(128<<10)))
	t.Cleanup(func() { _ = connection.Close() })
	return connection
}

func (s testServer) newClient(t testing.TB) psaav1.PsaaServiceClient {
	return psaav1.NewPsaaServiceClient(s.dial(t))
}

// experiment is a synthetic chip type, wider than tall, with an MM below each PM and a background that follows GC.
type experiment struct {
	columns, rows int
	probes        []byte
	chips         [][]float64
}

func newExperiment(seed uint64, columns, rows, chipCount int) experiment {
	random := rand.New(rand.NewPCG(seed, 0))
	e := experiment{columns: columns, rows: rows, probes: []byte("probeset\tx\ty\tsequence\n"), chips: make([][]float64, chipCount)}
	for i := range e.chips {
		e.chips[i] = make([]float64, columns*rows)
	}
	for probe := range columns * rows / 2 {
		x, y, sequence, gc := probe%columns, 2*(probe/columns), make([]byte, 25), 0.0
		for i := range sequence {
			if sequence[i] = "ACGT"[random.IntN(4)]; sequence[i] == 'C' || sequence[i] == 'G' {
				gc++
			}
		}
		e.probes = fmt.Appendf(e.probes, "set%d\t%d\t%d\t%s\n", probe/10, x, y, sequence)
		for _, values := range e.chips {
			sampleBackground := func() float64 { return math.Round(40 + math.Exp(2+gc/4+random.NormFloat64()/5)) }
			values[y*columns+x], values[(y+1)*columns+x] = sampleBackground()+float64(probe/10%3*300), sampleBackground()
		}
	}
	return e
}

var getSmallExperiment = sync.OnceValue(func() experiment { return newExperiment(1, 100, 60, 4) })

func (e experiment) getChipNames() []string {
	names := make([]string, len(e.chips))
	for i := range names {
		names[i] = fmt.Sprint("chip", i+1)
	}
	return names
}

// computeExpected returns the columns of a direct call of the engine.
func (e experiment) computeExpected(ctx context.Context, task goengine.Task) (columns [][]float64) {
	input := goengine.Input{Batch: goengine.Batch{Names: e.getChipNames(), Columns: e.columns, Rows: e.rows}}
	input.Annotation.Files = map[annotation.Role]annotation.File{annotation.RoleProbes: {Data: e.probes}}
	input.Batch.Open = func(_ context.Context, index int) (goengine.Loader, error) {
		return func(scan *chip.Intensities) error {
			*scan = chip.Intensities{Values: slices.Clone(e.chips[index])}
			return nil
		}, nil
	}
	options := goengine.DefaultOptions()
	options.Model = testModel
	engine, batch, err := goengine.Open(ctx, input, options, nil)
	must(0, err)
	must(engine.Run(ctx, goengine.Request{Task: task, Batch: batch, Emit: func(result goengine.Result) error {
		columns = append(columns, slices.Clone(result.Values))
		return nil
	}}))
	return columns
}

// buildRequests returns a complete call: the start, the design, and a message for each chip.
func (e experiment) buildRequests(task psaav1.Task, modify func(*start)) []*request {
	s := &start{Task: task, Options: &psaav1.Options{Model: new(testModel)}, Columns: int32(e.columns), Rows: int32(e.rows)}
	for _, name := range e.getChipNames() {
		s.Chips = append(s.Chips, &psaav1.Chip{Name: name})
	}
	if modify != nil {
		modify(s)
	}
	requests := []*request{{Part: &psaav1.ProcessRequest_Start_{Start: s}}}
	if s.DesignId == "" {
		requests = append(requests, newDesignRequest(newProbesPart("probes.tsv", e.probes)))
	}
	for _, values := range e.chips {
		requests = append(requests, newValuesRequest(encodeArrow(values), false))
	}
	return requests
}

func (e experiment) encodeCEL(i int) []byte {
	var file bytes.Buffer
	must(0, cel.Write(&file, &chip.Intensities{Type: "Synthetic", Columns: e.columns, Rows: e.rows, Values: e.chips[i]}))
	return file.Bytes()
}

func encodeArrow(values []float64) []byte {
	var stream bytes.Buffer
	writer := arrowio.NewStreamWriter(&stream)
	must(0, errors.Join(writer.Write(table.New("", table.Floats("v", values))), writer.Close()))
	return stream.Bytes()
}

func newProbesPart(name string, data []byte) *psaav1.DesignPart {
	return &psaav1.DesignPart{Kind: &psaav1.DesignPart_Probes{Probes: &psaav1.Chunk{Name: name, Data: data}}}
}

func newDesignRequest(part *psaav1.DesignPart) *request {
	return &request{Part: &psaav1.ProcessRequest_Design{Design: part}}
}

func newValuesRequest(data []byte, more bool) *request {
	return &request{Part: &psaav1.ProcessRequest_Values{Values: &psaav1.Chunk{Data: data, More: more}}}
}

func newCELRequest(name string, data []byte) *request {
	return &request{Part: &psaav1.ProcessRequest_Cel{Cel: &psaav1.Chunk{Name: name, Data: data}}}
}

// startCall opens a call and sends some of its requests.
func startCall(ctx context.Context, client psaav1.PsaaServiceClient, requests ...*request) psaav1.PsaaService_ProcessClient {
	stream := must(client.Process(ctx))
	sendRequests(stream, requests)
	return stream
}

func sendRequests(stream psaav1.PsaaService_ProcessClient, requests []*request) {
	for _, r := range requests {
		if stream.Send(r) != nil {
			return // the status comes from Recv
		}
	}
}

// finishCall sends the remaining requests and returns the chips' columns.
func finishCall(stream psaav1.PsaaService_ProcessClient, requests ...*request) (columns [][]float64, err error) {
	sent := goengine.Go(func() error {
		sendRequests(stream, requests)
		return stream.CloseSend()
	})
	defer func() { err = cmp.Or(err, <-sent) }()
	var payload []byte
	for {
		response, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return columns, nil
		} else if err != nil {
			return columns, err
		}
		if chunk := response.GetChip(); chunk != nil {
			if payload = append(payload, chunk.Data...); !chunk.More {
				columns, payload = append(columns, must(arrowio.ReadVector(payload, chip.MaxProbes, nil))), nil
			}
		}
	}
}

func runCall(ctx context.Context, client psaav1.PsaaServiceClient, requests []*request) ([][]float64, error) {
	return finishCall(startCall(ctx, client), requests...)
}

// startRunningCall opens a call, and returns once the engine has started on the first chip.
func startRunningCall(ctx context.Context, client psaav1.PsaaServiceClient) (stream psaav1.PsaaService_ProcessClient, remaining []*request) {
	requests := getSmallExperiment().buildRequests(psaav1.Task_TASK_EXPRESSION, nil)
	stream = startCall(ctx, client, requests[:3]...)
	waitForChipsStage(stream)
	return stream, requests[3:]
}

func waitForChipsStage(stream psaav1.PsaaService_ProcessClient) {
	for stage := ""; stage != "chips"; {
		stage = must(stream.Recv()).GetProgress().GetStage()
	}
}

func waitForStatus[M any](stream interface{ Recv() (*M, error) }) (err error) {
	for err == nil {
		_, err = stream.Recv()
	}
	return err
}

func checkStatus(t *testing.T, err error, code codes.Code, substring string) {
	t.Helper()
	if status.Code(err) != code || !strings.Contains(status.Convert(err).Message(), substring) {
		t.Errorf("actual %v, expected %s with %q", err, code, substring)
	}
}

func checkColumns(t *testing.T, actual [][]float64, err error, expected [][]float64) {
	t.Helper()
	if err != nil || !slices.EqualFunc(actual, expected, slices.Equal) {
		t.Errorf("%d columns, with the error %v, differ from the engine's %d", len(actual), err, len(expected))
	}
}
