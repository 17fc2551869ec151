package rdata

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"psaa/goengine/internal/fileio"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/goengine/internal/rdata/rdatatest"
)

const objectsScript = `
	setClass("Holder", representation(pointer = "externalptr", count = "integer"))
	shared <- list2env(list(a = 1.5, b = "text"))
	objects <- list2env(list(
		code = compiler::cmpfun(function(x) { for (i in x) if (i > 1) stop(quote(a + b)); function() x }),
		frame = data.frame(
			sequence = 3:5, number = c(0.25, NA, 1e5), text = c("a", NA, "\u00e9"), level = factor(c("y", "x", NA)),
			deferred = as.character(7:9), sorted = sort(c(2, 3, 1))
		),
		holder = new("Holder", count = 7L), cells = shared, others = list(as.raw(1:2), 1i, globalenv(), asNamespace("stats"), sum)
	))
	for (version in 2:3) for (compress in c("gzip", "bzip2", "xz")) {
		save(list = ls(objects), envir = objects, file = paste0(compress, version, ".rda"), compress = compress, version = version)
	}
	save(list = ls(objects), envir = objects, file = "plain.rda", compress = FALSE)
	save(shared, file = "ascii.txt", ascii = TRUE)
	for (mode in 0:3) tools:::makeLazyLoadDB(objects, paste0("lazy", mode), compress = if (mode < 2) mode == 1 else mode)`

func listTexts(vector *Object) string {
	texts := make([]string, vector.Len())
	for i := range texts {
		texts[i] = vector.GetText(i)
	}
	return strings.Join(texts, "|")
}

func checkObjects(t *testing.T, objects []Element) {
	t.Helper()
	for name, expected := range map[string]string{
		"sequence": "3|4|5", "number": "0.25||100000", "text": "a||é", "level": "y|x|", "deferred": "7|8|9", "sorted": "1|2|3",
	} {
		if actual := listTexts(findElement(objects, "frame").GetElement(name)); actual != expected {
			t.Errorf("column %s is %q, expected %q", name, actual, expected)
		}
	}
	if cells := findElement(objects, "cells"); cells.GetElement("a").GetNumber(0) != 1.5 || cells.GetElement("b").GetText(0) != "text" {
		t.Errorf("the environment has %v", cells.GetElements())
	}
	holder := findElement(objects, "holder")
	if holder.GetType() != S4 || holder.GetAttribute("count").GetIndex(0) != 7 || holder.GetAttribute("pointer").GetType() != ExternalPointer {
		t.Errorf("the S4 object is %+v", holder)
	}
	if others := findElement(objects, "others").GetElements(); len(others) != 5 || !bytes.Equal(others[0].Value.GetBytes(), []byte{1, 2}) {
		t.Errorf("the list is %v", others)
	}
}

func TestReadFilesWrittenByR(t *testing.T) {
	directory := rdatatest.RunR(t, objectsScript)
	getFile := func(name string) fileio.File { return fileio.File{Path: filepath.Join(directory, name)} }
	selectAll := func(string) bool { return true }
	for _, name := range []string{"plain", "gzip2", "gzip3", "bzip22", "bzip23", "xz2", "xz3"} {
		t.Run(name, func(t *testing.T) {
			checkObjects(t, filetest.Must(ReadWorkspace(getFile(name+".rda"))))
			content := filetest.Must(os.ReadFile(getFile(name + ".rda").Path))
			_, err := ReadWorkspace(filetest.NewFile("half.rda", content[:len(content)/2]))
			filetest.RequireError(t, err, "half.rda", "truncated")
		})
	}
	for _, name := range []string{"lazy0", "lazy1", "lazy2", "lazy3"} {
		t.Run(name, func(t *testing.T) {
			checkObjects(t, filetest.Must(ReadDatabase(getFile(name+".rdx"), getFile(name+".rdb"), selectAll)))
			content := filetest.Must(os.ReadFile(getFile(name + ".rdb").Path))
			_, err := ReadDatabase(getFile(name+".rdx"), filetest.NewFile("half.rdb", content[:len(content)/2]), selectAll)
			filetest.RequireError(t, err, "half.rdb", "truncated")
		})
	}
	_, err := ReadWorkspace(getFile("ascii.txt"))
	filetest.RequireError(t, err, "ascii = FALSE")

	content := filetest.Must(os.ReadFile(getFile("plain.rda").Path))
	for size := range len(content) {
		if _, err := ParseWorkspace(content[:size]); err == nil {
			t.Fatalf("no error for the first %d of %d bytes", size, len(content))
		}
	}
}

func encodeObject(value rdatatest.Value) []byte {
	return rdatatest.EncodeWorkspace(rdatatest.Bindings{"x": value})
}

func TestLimits(t *testing.T) {
	const hugeLength = math.MaxInt32
	for name, test := range map[string]struct {
		value    rdatatest.Value
		expected string
	}{
		"vector length":     {rdatatest.Encode(14, hugeLength), "declares 2147483647 elements"},
		"string length":     {rdatatest.Encode(16, 1, 9, hugeLength), "truncated"},
		"list depth":        {bytes.Repeat(rdatatest.Encode(19, 1), 1000), "nesting depth"},
		"bytecode depth":    {slices.Concat(rdatatest.Encode(21, 0), bytes.Repeat(rdatatest.Encode(254, 1, 21), 1000)), "nesting depth"},
		"nested long lists": {bytes.Repeat(rdatatest.Encode(19, 1<<20), 1<<20), "number of objects"},
		"reference":         {rdatatest.Encode(255 | 9<<8), "reference 9"},
		"type":              {rdatatest.Encode(99), "type code 99"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := ParseWorkspace(encodeObject(test.value))
			filetest.RequireError(t, err, test.expected)
		})
	}
	_, err := decompressRecord(rdatatest.Encode(hugeLength, 0), 1)
	filetest.RequireError(t, err, "declared size 2147483647 bytes exceeds")
	_, err = ReadWorkspace(filetest.NewFile("zeros.rda", filetest.EncodeGzip(append(encodeObject(nil), make([]byte, 40<<20)...))))
	filetest.RequireError(t, err, "zeros.rda", "limit")
}

// visitObject calls every accessor. References can form cycles, so the number of visits is limited.
func visitObject(object *Object, remainingCount *int) {
	object.GetText(0)
	object.GetIndex(object.Len() - 1)
	object.GetText(object.Len() - 1)
	if object == nil {
		return
	}
	for _, element := range slices.Concat(object.elements, object.attributes) {
		if *remainingCount--; *remainingCount > 0 {
			visitObject(element.Value, remainingCount)
		}
	}
}

func FuzzParseWorkspace(f *testing.F) {
	compactSequence := rdatatest.Encode(238, 2, 1, 9, "compact_intseq", 254, rdatatest.EncodeDoubles(3, 1, 1), 254)
	f.Add(encodeObject(rdatatest.EncodeEnvironment(rdatatest.Bindings{"a": rdatatest.EncodeDoubles(1, 2), "self": rdatatest.Encode(255 | 2<<8)})))
	f.Add(encodeObject(rdatatest.EncodeDataFrame(rdatatest.Bindings{"x": compactSequence, "y": rdatatest.EncodeStrings("a", "b")})))
	f.Add(encodeObject(rdatatest.Encode(22, 254, 24, "ACGT")))
	f.Add(encodeObject(rdatatest.Encode(21, 1, rdatatest.EncodeIntegers(12), 2, 244, 0, 6, 254, 243, 0, 0, 254, 13, rdatatest.EncodeIntegers(1))))
	f.Fuzz(func(t *testing.T, content []byte) {
		objects, err := ParseWorkspace(content)
		if err != nil && (objects != nil || !strings.HasPrefix(err.Error(), "invalid R data: ")) {
			t.Errorf("%d objects and the error %q", len(objects), err)
		}
		remainingCount := 1000
		visitObject(&Object{elements: objects}, &remainingCount)
	})
}
