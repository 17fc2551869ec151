package goengine

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"strings"

	"psaa/goengine/chip"
)

// A reference file is the line "psaa reference 2", a line of JSON, the method's vectors in
// little-endian order, the QC baseline, and the SHA-256 of all that. docs/expression.md has the details.
const (
	referenceMagic   = "psaa reference "
	referenceVersion = "2"

	// MaxReferenceBytes is the size limit of a reference file.
	MaxReferenceBytes = 1 << 30
)

// referenceHeader is the line of JSON. Format version 1 has only the ReferenceInfo.
type referenceHeader struct {
	ReferenceInfo
	methodID
	QualityByteCount int `json:"quality_bytes"`
}

// MarshalBinary returns the content of a reference file.
func (r *Reference) MarshalBinary() ([]byte, error) {
	header := referenceHeader{ReferenceInfo: r.ReferenceInfo, QualityByteCount: len(r.quality)}
	for id, method := range methodsByID {
		if method == r.method {
			header.methodID = id
		}
	}
	header.ChipType = strings.ToValidUTF8(header.ChipType, "\uFFFD")
	line, err := json.Marshal(header, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	content := fmt.Appendf(nil, "%s%s\n%s\n", referenceMagic, referenceVersion, line)
	for _, vector := range r.model.ListVectors() {
		if content, err = binary.Append(content, binary.LittleEndian, vector); err != nil {
			return nil, err
		}
	}
	content = append(content, r.quality...)
	checksum := sha256.Sum256(content)
	return append(content, checksum[:]...), nil
}

// ReadReference reads a reference file. It rejects another kind of file by its first bytes. name is for error messages.
func ReadReference(name string, reader io.Reader) (*Reference, error) {
	buffered := bufio.NewReader(io.LimitReader(reader, MaxReferenceBytes+1))
	content, err := buffered.Peek(len(referenceMagic))
	if string(content) == referenceMagic {
		content, err = io.ReadAll(buffered)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%w: %s: %w", ErrReference, name, err)
	}
	return ParseReference(name, content)
}

// ParseReference is ReadReference for content in memory.
func ParseReference(name string, content []byte) (*Reference, error) {
	reference, err := parseReference(content)
	if err != nil {
		return nil, fmt.Errorf("%w: %s %w", ErrReference, name, err)
	}
	return reference, nil
}

var errReferenceHeader = errors.New("is corrupt: its header does not describe its content")

func parseReference(content []byte) (*Reference, error) {
	rest, isReference := bytes.CutPrefix(content, []byte(referenceMagic))
	line, rest, _ := bytes.Cut(rest, []byte("\n"))
	version := string(bytes.TrimSpace(line[:min(len(line), 16)]))
	switch {
	case !isReference:
		return nil, errors.New("is not a psaa reference file")
	case version != "1" && version != referenceVersion:
		return nil, fmt.Errorf("has format version %q, which needs a newer psaa", version)
	case len(content) > MaxReferenceBytes:
		return nil, fmt.Errorf("exceeds the limit of %d bytes", MaxReferenceBytes)
	case len(rest) < sha256.Size || sha256.Sum256(content[:len(content)-sha256.Size]) != [sha256.Size]byte(rest[len(rest)-sha256.Size:]):
		return nil, errors.New("is corrupt or truncated: its checksum does not match; copy or create it again")
	}
	line, rest, _ = bytes.Cut(rest[:len(rest)-sha256.Size], []byte("\n"))
	var header referenceHeader
	if json.Unmarshal(line, &header) != nil || header.Settings == nil || header.ChipCount < 1 ||
		header.SetCount < 1 || header.MemberCount < header.SetCount || header.MemberCount > min(chip.MaxProbes, len(rest)/8) ||
		header.NormalizedCount < 0 || header.NormalizedCount > len(rest)/8 {
		return nil, errReferenceHeader
	}
	if version == "1" {
		header.methodID, header.Settings[normalizeSetting], header.Settings[levelSetting] = format1MethodID, "true", LevelProbeset
	}
	method, isKnown := methodsByID[header.methodID]
	if !isKnown {
		return nil, fmt.Errorf("has version %d of the method %.40q, which needs a newer psaa", header.MethodVersion, header.Method)
	}
	reference := &Reference{ReferenceInfo: header.ReferenceInfo, method: method, model: method.allocateModel(&header.ReferenceInfo)}
	for _, vector := range reference.model.ListVectors() {
		size, err := binary.Decode(rest, binary.LittleEndian, vector)
		if err != nil {
			return nil, errReferenceHeader
		}
		rest = rest[size:]
	}
	if len(rest) != header.QualityByteCount {
		return nil, errReferenceHeader
	}
	reference.quality = bytes.Clone(rest)
	return reference, nil
}
