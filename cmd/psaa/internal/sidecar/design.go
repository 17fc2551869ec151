package sidecar

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"psaa/cmd/psaa/internal/arrowio"
	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/chip"
	psaav1 "psaa/proto/psaa/v1"
)

// The DesignPart fields that are not named after an annotation.Role.
const (
	kindProbesTable = "probes_table"
	kindControlSets = "control_sets"
	kindGenes       = "genes"
	kindParsed      = "parsed"
)

// designParts maps the name of a DesignPart field to its payload.
type designParts map[string]annotation.File

// design is an annotation that is identified by the hash of its parts.
type design struct {
	id    string
	input goengine.AnnotationInput // parsed, and without any path
}

func (s *service) RegisterDesign(stream psaav1.PsaaService_RegisterDesignServer) error {
	ctx := stream.Context()
	return s.queue.run(ctx, func() error {
		requests := &requestReader[psaav1.RegisterDesignRequest]{receive: stream.Recv, idleTimeout: s.limits.IdleTimeout}
		parts, err := receiveParts(ctx, requests, (*psaav1.RegisterDesignRequest).GetDesign)
		if err != nil {
			return err
		}
		if err := requests.expectEOF(ctx, "the design"); err != nil {
			return err
		}
		d, err := s.loadDesign(ctx, parts)
		if err != nil {
			return err
		}
		parsed := d.input.Parsed
		return stream.SendAndClose(&psaav1.RegisterDesignResponse{
			DesignId: d.id, Probes: int32(len(parsed.Probes)), Columns: int32(parsed.Columns), Rows: int32(parsed.Rows), Notes: toValidUTF8Slice(parsed.Notes),
		})
	})
}

func (s *service) findDesign(ctx context.Context, id string) (design, error) {
	return s.designs.getOrBuild(ctx, id, func() (design, error) {
		return design{}, status.Errorf(codes.NotFound, "the design %.64q is not in this server's cache; call again with its parts in place of design_id", id)
	})
}

// loadDesign parses parts, unless they are cached. It searches no directory for packages.
func (s *service) loadDesign(ctx context.Context, parts designParts) (design, error) {
	if len(parts) == 0 {
		return design{}, newInvalidArgumentError("the request has no design: send its parts or a design_id")
	}
	id := hashParts(parts)
	return s.designs.getOrBuild(ctx, id, func() (design, error) {
		input, err := decodeParts(parts)
		if err == nil && input.Parsed == nil {
			input.Parsed, err = annotation.Read(input.Input)
		}
		return design{id, goengine.AnnotationInput{Parsed: input.Parsed, Genes: input.Genes, DisableLookup: true}}, err
	})
}

// receiveParts reads the design parts that come next in the stream, if any.
func receiveParts[M any](ctx context.Context, requests *requestReader[M], field func(*M) *psaav1.DesignPart) (designParts, error) {
	parts, remainingBytes := designParts{}, maxDesignBytes
	for {
		message, err := requests.peek(ctx)
		kind, _ := getPartContent(field(message))
		if kind == "" {
			return parts, err
		}
		if _, isDuplicate := parts[kind]; isDuplicate {
			return nil, newInvalidArgumentError("the design has two parts of the kind %s", kind)
		}
		getChunkOfKind := func(message *M) *psaav1.Chunk {
			if nextKind, chunk := getPartContent(field(message)); nextKind == kind {
				return chunk
			}
			return nil
		}
		file, err := requests.readFile(ctx, getChunkOfKind, "the design's "+kind, remainingBytes, nil)
		if err != nil {
			return nil, err
		}
		// Without the directory, clients with copies of one file share a design.
		file.Path = file.Path[strings.LastIndexAny(file.Path, `/\`)+1:]
		parts[kind], remainingBytes = file, remainingBytes-len(file.Data)
	}
}

// getPartContent returns the name and the content of the field that is set, if any.
func getPartContent(part *psaav1.DesignPart) (string, *psaav1.Chunk) {
	message := part.ProtoReflect()
	field := message.WhichOneof(message.Descriptor().Oneofs().Get(0))
	if field == nil {
		return "", nil
	}
	return string(field.Name()), message.Get(field).Message().Interface().(*psaav1.Chunk)
}

// hashParts includes the file names, since a design's messages quote them and must not leak another client's.
func hashParts(parts designParts) string {
	hash := sha256.New()
	for _, kind := range slices.Sorted(maps.Keys(parts)) {
		hash.Write(fmt.Appendf(nil, "%s %q %d\n", kind, parts[kind].Path, len(parts[kind].Data)))
		hash.Write(parts[kind].Data)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func decodeParts(parts designParts) (input goengine.AnnotationInput, err error) {
	input.Files = map[annotation.Role]annotation.File{}
	for kind, file := range parts {
		switch kind {
		case kindProbesTable:
			input.Probes, err = arrowio.ReadTable(file.Path, file.Data, chip.MaxProbes)
		case kindControlSets:
			input.ControlSets, err = arrowio.ReadStrings(file.Data, chip.MaxProbes)
		case kindParsed:
			input.Parsed, err = decodeAnnotation(file.Data)
		case kindGenes:
			input.Genes = file
		default:
			input.Files[annotation.Role(kind)] = file
		}
		if err != nil {
			return input, fmt.Errorf("%s: %w", file.Path, err)
		}
	}
	if input.Parsed != nil && (len(input.Files) > 0 || input.Probes != nil || input.ControlSets != nil) {
		return input, newInvalidArgumentError("the design part parsed excludes all others but genes")
	}
	return input, nil
}

// engineKey holds all that an engine depends on.
type engineKey struct {
	goengine.EngineKey
	designID   string
	subsetHash [sha256.Size]byte
}

// newMemoizer returns a function for goengine.Input.Memoize, which also enforces the limit on cells.
func (s *service) newMemoizer(designID string, subset []string) func(context.Context, goengine.EngineKey, func() (*goengine.Engine, error)) (*goengine.Engine, error) {
	return func(ctx context.Context, key goengine.EngineKey, build func() (*goengine.Engine, error)) (engine *goengine.Engine, err error) {
		if err := s.limits.checkCellCount(key.Columns, key.Rows); err != nil {
			return nil, err
		}
		if designID == "" && key.Digest == "" {
			engine, err = build()
		} else {
			engine, err = s.engines.getOrBuild(ctx, engineKey{key, designID, sha256.Sum256(fmt.Appendf(nil, "%q", subset))}, build)
		}
		if err != nil {
			return nil, err
		}
		// If the key has no shape, the annotation determined it.
		return engine, s.limits.checkCellCount(engine.GetDesign().Columns, engine.GetDesign().Rows)
	}
}
