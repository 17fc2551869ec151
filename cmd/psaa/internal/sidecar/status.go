package sidecar

import (
	"errors"
	"io/fs"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"psaa/cmd/psaa/internal/arrowio"
	"psaa/goengine"
)

// maxStatusBytes keeps a message, which is percent-encoded in a header, within the clients' metadata limit.
const maxStatusBytes = 2000

var statusCodes = map[goengine.ErrorKind]codes.Code{
	goengine.KindCanceled:          codes.Canceled,
	goengine.KindTimeout:           codes.DeadlineExceeded,
	goengine.KindInternal:          codes.Internal,
	goengine.KindBadReference:      codes.FailedPrecondition,
	goengine.KindChipTypeMismatch:  codes.FailedPrecondition,
	goengine.KindResourceExhausted: codes.ResourceExhausted,
}

func toStatus(err error, isPrivate bool) *status.Status {
	result, isStatus := status.FromError(err)
	if !isStatus {
		result = status.New(getStatusCode(err, isPrivate), err.Error())
	}
	message := result.Message()
	if result.Code() == codes.Internal {
		message, _, _ = strings.Cut(message, "\n") // the stack trace is only logged
	}
	return status.New(result.Code(), truncate(message, maxStatusBytes))
}

func getStatusCode(err error, isPrivate bool) codes.Code {
	if code, found := statusCodes[goengine.GetErrorKind(err)]; found {
		return code
	}
	if errors.Is(err, arrowio.ErrTooManyRows) {
		return codes.ResourceExhausted
	}
	// A shared server opens only its own temporary files.
	if _, isPathError := errors.AsType[*fs.PathError](err); isPathError && !isPrivate {
		return codes.Internal
	}
	return codes.InvalidArgument
}

func newInvalidArgumentError(format string, arguments ...any) error {
	return status.Errorf(codes.InvalidArgument, format, arguments...)
}

func truncate(text string, maxBytes int) string {
	if len(text) > maxBytes {
		text = text[:maxBytes] + "..."
	}
	return toValidUTF8(text)
}

// toValidUTF8 makes text from a file valid as a protobuf string.
func toValidUTF8(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func toValidUTF8Slice(texts []string) []string {
	valid := make([]string, len(texts))
	for i, text := range texts {
		valid[i] = toValidUTF8(text)
	}
	return valid
}
