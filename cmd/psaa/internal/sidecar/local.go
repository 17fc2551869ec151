package sidecar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"psaa/goengine"
	"psaa/goengine/affy/cel"
	psaav1 "psaa/proto/psaa/v1"
)

// localService gives access to the user's files. Only a private server registers it.
type localService struct {
	psaav1.UnimplementedLocalServiceServer
	service *service
}

func (l localService) ListChips(ctx context.Context, request *psaav1.ListChipsRequest) (*psaav1.ListChipsResponse, error) {
	options, err := l.service.decodeOptions(request.Options)
	if err != nil {
		return nil, err
	}
	directory := string(request.WorkingDirectory)
	paths, warnings, err := expandArguments(directory, toStrings(request.Paths), options.SkipBad)
	if err != nil {
		return nil, err
	}
	relativePaths := make([]string, len(paths))
	for i, path := range paths {
		relativePaths[i] = strings.TrimPrefix(path, directory+string(filepath.Separator))
	}
	list, err := goengine.ListChips(ctx, goengine.Input{Paths: paths, Names: cel.GetChipNames(relativePaths)}, options)
	if err != nil {
		return nil, err
	}
	response := &psaav1.ListChipsResponse{
		Columns: int32(list.Columns), Rows: int32(list.Rows), ChipType: toValidUTF8(list.ChipType), Warnings: toValidUTF8Slice(append(warnings, list.Warnings...)),
	}
	for i, header := range list.Headers {
		response.Chips = append(response.Chips, &psaav1.Chip{
			Name: toValidUTF8(list.Names[i]), ChipType: toValidUTF8(header.Type), ScanDate: toValidUTF8(header.ScanDate), Path: []byte(list.Paths[i]),
		})
	}
	return response, nil
}

// expandArguments is cel.ListFrom, except that under skipBad a missing CEL file is kept, to be reported as a bad chip.
func expandArguments(directory string, arguments []string, skipBad bool) (paths, warnings []string, err error) {
	if paths, warnings, err = cel.ListFrom(directory, arguments); !skipBad || !errors.Is(err, fs.ErrNotExist) {
		return paths, warnings, err
	}
	for _, argument := range arguments {
		argumentPaths, argumentWarnings, err := cel.ListFrom(directory, []string{argument})
		if errors.Is(err, fs.ErrNotExist) && cel.HasScanName(argument) {
			if argumentPaths = []string{argument}; !filepath.IsAbs(argument) {
				argumentPaths[0] = filepath.Join(directory, argument)
			}
		} else if err != nil {
			return nil, nil, err
		}
		paths, warnings = append(paths, argumentPaths...), append(warnings, argumentWarnings...)
	}
	return paths, warnings, nil
}

func (localService) ReadChip(request *psaav1.ReadChipRequest, stream psaav1.LocalService_ReadChipServer) error {
	path := string(request.Path)
	file, err := cel.OpenRaw(path)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(content) > maxFileBytes {
		return status.Errorf(codes.ResourceExhausted, "%s exceeds the upload limit of %d MiB; compress it with gzip", path, maxFileBytes>>20)
	}
	responses := &responseWriter[psaav1.ReadChipResponse]{ctx: stream.Context(), sendMessage: stream.Send}
	return responses.sendFile(func(chunk *psaav1.Chunk) *psaav1.ReadChipResponse { return &psaav1.ReadChipResponse{Cel: chunk} }, path, content)
}

func toStrings(values [][]byte) (texts []string) {
	for _, value := range values {
		texts = append(texts, string(value))
	}
	return texts
}
