package sidecar

import (
	"bytes"
	"context"
	"encoding/csv"
	"maps"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/chip"
	"psaa/goengine/genes"
	psaav1 "psaa/proto/psaa/v1"
)

type designWriter = responseWriter[psaav1.ResolveDesignResponse]

// decodeLocalAnnotation combines paths with uploaded parts. It returns an error unless the server is private.
func (s *service) decodeLocalAnnotation(local *psaav1.LocalAnnotation, parts designParts) (goengine.AnnotationInput, error) {
	if !s.isPrivate {
		return goengine.AnnotationInput{}, status.Error(codes.PermissionDenied, "local_annotation requires a private server; send the design's parts")
	}
	for kind, path := range local.GetPaths() {
		if _, isDuplicate := parts[kind]; isDuplicate {
			return goengine.AnnotationInput{}, newInvalidArgumentError("%s is both a path and a design part", kind)
		}
		parts[kind] = annotation.File{Path: string(path)}
	}
	input, err := decodeParts(parts)
	input.Packages, input.CDFName, input.Target = toStrings(local.GetPackages()), local.GetCdfname(), local.GetTarget()
	return input, err
}

func (l localService) ResolveDesign(stream psaav1.LocalService_ResolveDesignServer) error {
	return handleStream(l.service, stream, func(ctx context.Context, requests *requestReader[psaav1.ResolveDesignRequest], responses *designWriter) error {
		start, err := receiveStart(ctx, requests, (*psaav1.ResolveDesignRequest).GetStart)
		if err != nil {
			return err
		}
		options, err := l.service.decodeOptions(start.Options)
		if err != nil {
			return err
		}
		parts, err := receiveParts(ctx, requests, (*psaav1.ResolveDesignRequest).GetDesign)
		if err != nil {
			return err
		}
		if err := requests.expectEOF(ctx, "the design"); err != nil {
			return err
		}
		input, err := l.service.decodeLocalAnnotation(start.Annotation, parts)
		if err != nil {
			return err
		}
		if start.FeaturesOnly {
			return sendFeatures(ctx, responses, start, input, options)
		}
		return sendDesign(ctx, responses, start, input, options)
	})
}

func sendFeatures(ctx context.Context, responses *designWriter, start *psaav1.ResolveDesignRequest_Start, input goengine.AnnotationInput, options goengine.Options) error {
	input.Subset = start.Subset
	features, notes, err := goengine.ListFeatures(ctx, goengine.Input{Paths: toStrings(start.ChipPaths), Annotation: input}, options)
	if err != nil {
		return err
	}
	for _, note := range notes {
		if err := responses.send(&psaav1.ResolveDesignResponse{Part: &psaav1.ResolveDesignResponse_Note{Note: toValidUTF8(note)}}); err != nil {
			return err
		}
	}
	return responses.sendTable(func(chunk *psaav1.Chunk) *psaav1.ResolveDesignResponse {
		return &psaav1.ResolveDesignResponse{Part: &psaav1.ResolveDesignResponse_Table{Table: chunk}}
	}, "features", features)
}

func sendDesign(ctx context.Context, responses *designWriter, start *psaav1.ResolveDesignRequest_Start, input goengine.AnnotationInput, options goengine.Options) error {
	parsed, geneMap, err := goengine.ResolveAnnotation(ctx, input, start.ChipType, int(start.Columns), int(start.Rows), options)
	if err != nil {
		return err
	}
	content, err := encodeAnnotation(parsed)
	if err != nil {
		return err
	}
	err = responses.sendFile(func(chunk *psaav1.Chunk) *psaav1.ResolveDesignResponse {
		return wrapDesignPart(&psaav1.DesignPart{Kind: &psaav1.DesignPart_Parsed{Parsed: chunk}})
	}, "the parsed annotation", content)
	// Uploaded genes must fit the probe sets, so a package that was only found by chip type is dropped if it does not.
	isOptional := input.Genes.Path == "" && options.Level != goengine.LevelGene
	if err != nil || geneMap == nil || isOptional && geneMap.CheckCoverage(listSets(parsed), parsed.Source) != nil {
		return err
	}
	if content, err = encodeGenes(geneMap); err != nil {
		return err
	}
	return responses.sendFile(func(chunk *psaav1.Chunk) *psaav1.ResolveDesignResponse {
		return wrapDesignPart(&psaav1.DesignPart{Kind: &psaav1.DesignPart_Genes{Genes: chunk}})
	}, geneMap.Source, content)
}

func listSets(parsed *chip.Annotation) []string {
	sets := map[string]bool{}
	for _, probe := range parsed.Probes {
		sets[probe.Set] = true
	}
	return slices.Sorted(maps.Keys(sets))
}

// encodeGenes writes a table of features as CSV. Unlike textio, it does not escape text for spreadsheets.
func encodeGenes(geneMap *genes.Map) ([]byte, error) {
	features := geneMap.GetTable()
	records := make([][]string, 1+features.Len())
	for _, column := range features.Columns {
		for row, field := range append([]string{column.Name}, column.Text...) {
			records[row] = append(records[row], field)
		}
	}
	var content bytes.Buffer
	err := csv.NewWriter(&content).WriteAll(records)
	return content.Bytes(), err
}

func wrapDesignPart(part *psaav1.DesignPart) *psaav1.ResolveDesignResponse {
	return &psaav1.ResolveDesignResponse{Part: &psaav1.ResolveDesignResponse_Design{Design: part}}
}
