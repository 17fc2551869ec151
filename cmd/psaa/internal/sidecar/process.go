package sidecar

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"psaa/goengine"
	"psaa/goengine/table"
	psaav1 "psaa/proto/psaa/v1"
)

var tasks = map[psaav1.Task]goengine.Task{
	psaav1.Task_TASK_FIT:        goengine.TaskFit,
	psaav1.Task_TASK_BACKGROUND: goengine.TaskBackground,
	psaav1.Task_TASK_CORRECT:    goengine.TaskCorrect,
	psaav1.Task_TASK_EXPRESSION: goengine.TaskExpression,
	psaav1.Task_TASK_CALLS:      goengine.TaskCalls,
	psaav1.Task_TASK_REFERENCE:  goengine.TaskReference,
	psaav1.Task_TASK_REPORT:     goengine.TaskReport,
	psaav1.Task_TASK_ANALYSE:    goengine.TaskAnalyse,
	psaav1.Task_TASK_PREPARE:    goengine.TaskPrepare,
}

// job is one call of Process.
type job struct {
	requests  *requestReader[psaav1.ProcessRequest]
	responses *responseWriter[psaav1.ProcessResponse]

	start    *psaav1.ProcessRequest_Start
	chips    *chipStream
	designID string
	engine   *goengine.Engine
	request  goengine.Request
}

func (s *service) Process(stream psaav1.PsaaService_ProcessServer) error {
	return handleStream(s, stream, func(ctx context.Context, requests *requestReader[psaav1.ProcessRequest], responses *responseWriter[psaav1.ProcessResponse]) error {
		j := &job{requests: requests, responses: responses}
		err := j.openEngine(ctx, s)
		if err == nil {
			err = j.runTask(ctx)
		}
		if failure, ok := errors.AsType[*goengine.AllChipsFailedError](err); ok {
			_ = j.sendTables(failure.Skipped) // the call fails in any case
		}
		return err
	})
}

// openEngine receives the messages that precede the chips.
func (j *job) openEngine(ctx context.Context, s *service) (err error) {
	if j.start, err = receiveStart(ctx, j.requests, (*psaav1.ProcessRequest).GetStart); err != nil {
		return err
	}
	j.request = goengine.Request{Task: tasks[j.start.Task], Title: j.start.Title, Progress: j.responses.newProgress(wrapProgress)}
	if j.request.Task == "" {
		return newInvalidArgumentError("task is %s; the start must name a task", j.start.Task)
	}
	options, err := s.decodeOptions(j.start.Options)
	if err != nil {
		return err
	}
	if j.chips, err = s.newChipStream(j.requests, j.start); err != nil {
		return err
	}
	input, err := j.chips.newInput(s.isPrivate)
	if err != nil {
		return err
	}
	if input.Annotation, err = j.receiveAnnotation(ctx, s); err != nil {
		return err
	}
	if j.request.Reference, err = j.receiveReference(ctx); err != nil {
		return err
	}
	if err := j.decodeSheets(); err != nil {
		return err
	}
	input.Annotation.Subset, input.Memoize = j.start.Subset, s.newMemoizer(j.designID, j.start.Subset)
	j.engine, j.request.Batch, err = goengine.Open(ctx, input, options, j.request.Progress)
	j.request.Batch.Warnings = slices.Concat(j.start.Warnings, j.request.Batch.Warnings)
	return err
}

func (j *job) receiveAnnotation(ctx context.Context, s *service) (goengine.AnnotationInput, error) {
	parts, err := receiveParts(ctx, j.requests, (*psaav1.ProcessRequest).GetDesign)
	var d design
	switch {
	case err != nil:
	case j.start.DesignId != "" && (len(parts) > 0 || j.start.LocalAnnotation != nil):
		err = newInvalidArgumentError("design_id excludes design parts and local_annotation")
	case j.start.DesignId != "":
		d, err = s.findDesign(ctx, j.start.DesignId)
	case j.start.LocalAnnotation != nil:
		d.input, err = s.decodeLocalAnnotation(j.start.LocalAnnotation, parts)
	default:
		d, err = s.loadDesign(ctx, parts)
	}
	j.designID = d.id
	return d.input, err
}

// receiveReference returns nil if the next message is not a reference.
func (j *job) receiveReference(ctx context.Context) (*goengine.Reference, error) {
	message, err := j.requests.peek(ctx)
	if message.GetReference() == nil {
		return nil, err
	}
	payload := j.requests.openPayload(ctx, (*psaav1.ProcessRequest).GetReference, "the reference")
	reference, err := goengine.ReadReference(payload.name, payload)
	return reference, cmp.Or(payload.err, err)
}

// decodeSheets sets the request's samples and analysis.
func (j *job) decodeSheets() (err error) {
	analysis, names := j.start.Analysis, j.chips.batch.Names
	j.request.Analysis = goengine.Analysis{
		Kind: analysis.GetKind(), Scale: analysis.GetScale(), Seed: analysis.GetSeed(), Sets: analysis.GetSets(), Absent: analysis.GetAbsent(),
	}
	if analysis.GetConcentrations() != nil {
		j.request.Analysis.Concentrations, err = readSheet("the concentrations", analysis.GetConcentrationsTable(), analysis.GetConcentrationsFile(), names)
	}
	if err == nil && j.start.Samples != nil {
		j.request.Samples, err = readSheet("the sample sheet", j.start.GetSamplesTable(), j.start.GetSamplesFile(), names)
	}
	return err
}

func (j *job) runTask(ctx context.Context) error {
	if j.request.Task.HasColumns() {
		j.request.Emit = j.sendChip
		if err := j.sendLabels(); err != nil {
			return err
		}
	}
	// The genes may be in a database, which is read while the chips are processed.
	var features []*table.Table
	featuresResult := goengine.Go(func() error {
		if !j.start.WithFeatures {
			return nil
		}
		t, err := j.engine.GetFeatures(ctx)
		features = append(features, t)
		return err
	})
	summary, err := j.engine.Run(ctx, j.request)
	if err != nil {
		return err
	}
	if err := j.chips.expectEOF(ctx); err != nil {
		return err
	}
	if err := <-featuresResult; err != nil {
		return err
	}
	return j.sendResults(summary, features)
}
