package sidecar

import (
	"errors"
	"io/fs"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"psaa/goengine"
	"psaa/goengine/fetch"
	psaav1 "psaa/proto/psaa/v1"
)

func (localService) Fetch(request *psaav1.FetchRequest, stream psaav1.LocalService_FetchServer) error {
	values := map[string][]string{}
	for _, option := range request.Options {
		values[option.Name] = append(values[option.Name], string(option.Value))
	}
	var options fetch.Options
	if err := goengine.DecodeOptions(values, &options); err != nil {
		return err
	}
	responses := &responseWriter[psaav1.FetchResponse]{ctx: stream.Context(), sendMessage: stream.Send}
	result, err := fetch.Fetch(stream.Context(), toStrings(request.Targets), options, func(name string, done, total int64) {
		responses.sendProgress(done, total, &psaav1.FetchResponse{Part: &psaav1.FetchResponse_Transfer_{
			Transfer: &psaav1.FetchResponse_Transfer{Name: toValidUTF8(name), Done: done, Total: max(total, 0)},
		}})
	})
	if err != nil {
		return convertFetchError(err)
	}
	for _, warning := range result.Warnings {
		if err := responses.send(&psaav1.FetchResponse{Part: &psaav1.FetchResponse_Warning{Warning: toValidUTF8(warning)}}); err != nil {
			return err
		}
	}
	return responses.sendTable(func(chunk *psaav1.Chunk) *psaav1.FetchResponse {
		return &psaav1.FetchResponse{Part: &psaav1.FetchResponse_Table{Table: chunk}}
	}, "files", result.GetTable())
}

// convertFetchError maps a failed download to ABORTED, since a retry may succeed.
func convertFetchError(err error) error {
	if errors.Is(err, fs.ErrNotExist) || goengine.GetErrorKind(err) != goengine.KindBadInput {
		return err
	}
	return status.Error(codes.Aborted, err.Error())
}
