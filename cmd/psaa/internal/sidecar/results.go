package sidecar

import (
	"slices"

	"psaa/goengine"
	"psaa/goengine/table"
	psaav1 "psaa/proto/psaa/v1"
)

func (j *job) sendLabels() error {
	if j.start.OmitLabels || j.request.Task == goengine.TaskPrepare {
		return nil
	}
	labels := j.engine.GetLabels(j.request.Task)
	if j.start.WithFallbacks && j.request.Task == goengine.TaskBackground {
		labels.Columns = append(labels.Columns, j.engine.GetFallbacks())
	}
	for _, label := range labels.Columns {
		if slices.Contains(j.request.Batch.Names, label.Name) {
			return newInvalidArgumentError("a chip is named %q, which is the name of a label column; rename it, or remove it if it is not a chip", label.Name)
		}
	}
	return j.responses.sendTable(wrapTable, "labels", labels)
}

func (j *job) sendChip(result goengine.Result) error {
	columns := table.New(result.Name, table.Floats("value", result.Values))
	if j.start.WithSd && result.LogSD != nil {
		columns.Columns = append(columns.Columns, table.Floats("sd", result.LogSD))
	}
	if j.start.WithSe && result.StandardErrors != nil {
		columns.Columns = append(columns.Columns, table.Floats("se", result.StandardErrors))
	}
	return j.responses.sendTable(wrapChip, result.Name, columns)
}

// sendResults sends all that follows the chips' columns.
func (j *job) sendResults(summary *goengine.RunSummary, extraTables []*table.Table) error {
	message := &psaav1.ProcessResponse_Summary{
		DesignId: j.designID, Model: j.engine.GetOptions().Model, ChipType: toValidUTF8(summary.ChipType),
		Notes: toValidUTF8Slice(summary.Notes), Warnings: toValidUTF8Slice(summary.Warnings),
	}
	tables := slices.Concat(summary.Tables, extraTables)
	if j.request.Task != goengine.TaskAnalyse {
		tables = append(tables, summary.Fits, summary.Skipped)
		message.ScanDates, message.StatisticColumnCount = toValidUTF8Slice(summary.ScanDates), int32(summary.StatisticColumnCount)
	} else if summary.Skipped.Len() > 0 {
		tables = append(tables, summary.Skipped)
	}
	if err := j.sendTables(tables...); err != nil {
		return err
	}
	if err := j.sendFiles(summary); err != nil {
		return err
	}
	return j.responses.send(&psaav1.ProcessResponse{Part: &psaav1.ProcessResponse_Summary_{Summary: message}})
}

func (j *job) sendFiles(summary *goengine.RunSummary) error {
	switch j.request.Task {
	case goengine.TaskReference:
		content, err := summary.Reference.MarshalBinary()
		if err != nil {
			return err
		}
		return j.responses.sendFile(wrapFile, "reference", content)
	case goengine.TaskReport:
		if err := j.responses.sendFile(wrapFile, "report", summary.HTML); err != nil {
			return err
		}
		return j.responses.sendFile(wrapFile, "multiqc", summary.MultiQC)
	default:
		return nil
	}
}

func (j *job) sendTables(tables ...*table.Table) error {
	for _, t := range tables {
		if err := j.responses.sendTable(wrapTable, t.Name, t); err != nil {
			return err
		}
	}
	return nil
}

func wrapProgress(progress *psaav1.Progress) *psaav1.ProcessResponse {
	return &psaav1.ProcessResponse{Part: &psaav1.ProcessResponse_Progress{Progress: progress}}
}

func wrapTable(chunk *psaav1.Chunk) *psaav1.ProcessResponse {
	return &psaav1.ProcessResponse{Part: &psaav1.ProcessResponse_Table{Table: chunk}}
}

func wrapChip(chunk *psaav1.Chunk) *psaav1.ProcessResponse {
	return &psaav1.ProcessResponse{Part: &psaav1.ProcessResponse_Chip{Chip: chunk}}
}

func wrapFile(chunk *psaav1.Chunk) *psaav1.ProcessResponse {
	return &psaav1.ProcessResponse{Part: &psaav1.ProcessResponse_File{File: chunk}}
}
