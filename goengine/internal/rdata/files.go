package rdata

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"
	"github.com/ulikunitz/xz/lzma"

	"psaa/goengine/internal/fileio"
)

// Limits on a lazy-load database.
const (
	maxSelectedCount = 16
	maxRecordSize    = 1 << 30
)

// ReadWorkspace returns the named objects in an .rda file.
func ReadWorkspace(file fileio.File) (objects []Element, err error) {
	content := file.Data
	if !HasWorkspaceSignature(content) {
		err = fileio.Read(file, nil, func(stream *fileio.Stream) (err error) {
			// A file of another format is rejected before it is decompressed.
			if prefix, _ := stream.Peek(fileio.PrefixSize); !HasWorkspaceSignature(prefix) {
				return errNoSignature
			}
			content, err = stream.ReadAll()
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	objects, err = ParseWorkspace(content)
	return objects, fileio.WrapError(file.Path, err)
}

func readContent(file fileio.File) (content []byte, err error) {
	err = fileio.Read(file, nil, func(stream *fileio.Stream) error {
		content, err = stream.ReadAll()
		return err
	})
	return content, err
}

// database is a lazy-load database: an index, BASE.rdx, of the records in BASE.rdb.
type database struct {
	index   *Object
	records []byte
}

// ReadDatabase returns the objects of a lazy-load database whose names satisfy isSelected.
func ReadDatabase(indexFile, recordsFile fileio.File, isSelected func(name string) bool) (objects []Element, err error) {
	content, err := readContent(indexFile)
	if err != nil {
		return nil, err
	}
	var d database
	if d.index, err = Parse(content); err != nil {
		return nil, fileio.WrapError(indexFile.Path, err)
	}
	if d.records, err = readContent(recordsFile); err != nil {
		return nil, err
	}
	for _, variable := range d.index.GetElement("variables").GetElements() {
		if !isSelected(variable.Name) {
			continue
		}
		if len(objects) == maxSelectedCount {
			return nil, fileio.WrapError(indexFile.Path, fmt.Errorf("the number of data sets exceeds the limit of %d", maxSelectedCount))
		}
		object, err := d.readObject(variable.Value)
		if err != nil {
			return nil, fileio.WrapError(recordsFile.Path, fmt.Errorf("object %s: %w", fileio.Quote(variable.Name), err))
		}
		objects = append(objects, Element{variable.Name, object})
	}
	return objects, nil
}

// readObject is readRecord, but also reads the bindings of an environment, which have a record of their own.
func (d *database) readObject(key *Object) (*Object, error) {
	object, err := d.readRecord(key)
	if object.GetType() == Environment && object.recordName != "" {
		var record *Object
		record, err = d.readRecord(d.index.GetElement("references").GetElement(object.recordName))
		object.elements = record.GetElement("bindings").GetElements()
	}
	return object, err
}

// readRecord reads the record that key, a vector of its offset and size, locates.
func (d *database) readRecord(key *Object) (*Object, error) {
	offset, size := key.GetIndex(0), key.GetIndex(1)
	if offset < 0 || size < 0 {
		return nil, errors.New("the index has no record for it")
	}
	if offset+size > len(d.records) {
		return nil, fmt.Errorf("the file is truncated: the record ends at byte %d of %d", offset+size, len(d.records))
	}
	content, err := decompressRecord(d.records[offset:offset+size], d.index.GetElement("compressed").GetIndex(0))
	if err != nil {
		return nil, err
	}
	return Parse(content)
}

// decompressRecord decodes a record by the index's compression mode. Mode 0 is none. In mode 1 the
// decompressed size precedes zlib data. In modes 2 and 3 a byte after the size names the codec.
func decompressRecord(record []byte, mode int) ([]byte, error) {
	if mode < 1 {
		return record, nil
	}
	if len(record) < 5 {
		return nil, fmt.Errorf("invalid record: it has only %d bytes", len(record))
	}
	size, codec, payload := int64(binary.BigEndian.Uint32(record)), byte('1'), record[4:]
	if mode > 1 {
		codec, payload = payload[0], payload[1:]
	}
	if limit := min(fileio.GetDecompressedLimit(int64(len(record))), maxRecordSize); size > limit {
		return nil, fmt.Errorf("invalid record: declared size %d bytes exceeds the maximum of %d for %d compressed bytes", size, limit, len(record))
	}
	decompressor, err := newDecompressor(codec, bytes.NewReader(payload), int(size))
	var content bytes.Buffer
	if err == nil {
		// Reading past the declared size makes the decompressor verify its checksum.
		content.Grow(int(size) + bytes.MinRead)
		_, err = content.ReadFrom(io.LimitReader(decompressor, size+1))
	}
	if err != nil {
		return nil, fmt.Errorf("invalid record: %w", err)
	}
	if int64(content.Len()) != size {
		return nil, fmt.Errorf("invalid record: its content does not have the declared size of %d bytes", size)
	}
	return content.Bytes(), nil
}

func newDecompressor(codec byte, payload io.Reader, size int) (io.Reader, error) {
	const maxDictionarySize = 64 << 20 // that of xz's highest preset
	switch codec {
	case '0':
		return payload, nil
	case '1':
		return zlib.NewReader(payload)
	case '2':
		return bzip2.NewReader(payload), nil
	case 'Z':
		return lzma.Reader2Config{DictCap: min(max(size, lzma.MinDictCap), maxDictionarySize)}.NewReader2(payload)
	}
	return nil, fmt.Errorf("compression code %q is unknown", codec)
}
