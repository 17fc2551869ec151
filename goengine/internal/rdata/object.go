// Package rdata reads serialized R data: .rda and .rds files and lazy-load databases.
// It evaluates nothing. The format is in R Internals, "Serialization Formats".
package rdata

import (
	"encoding/binary"
	"math"
	"strconv"
)

// Type is R's SEXPTYPE.
type Type uint8

// The types that hold data. Objects of other types have only a Type and attributes.
const (
	Null            Type = 0
	Symbol          Type = 1
	Pairlist        Type = 2
	Environment     Type = 4
	Logical         Type = 10
	Integer         Type = 13
	Double          Type = 14
	Character       Type = 16
	List            Type = 19
	ExternalPointer Type = 22
	Raw             Type = 24
	S4              Type = 25
)

const missingInteger = math.MinInt32

// Object is an R object. A nil *Object is NULL, and all methods accept it.
// Its strings and bytes share memory with the serialized content.
type Object struct {
	kind       Type
	length     int
	data       []byte // big-endian values of a numeric vector, or the bytes of a raw one
	strings    []string
	sequence   *arithmeticSequence // replaces data
	elements   []Element
	attributes []Element
	recordName string // of an environment that a lazy-load database stores in another record
}

// Element is a member of a list, pairlist or environment. Name may be empty.
type Element struct {
	Name  string
	Value *Object
}

type arithmeticSequence struct{ start, step float64 }

// GetType returns the object's type.
func (o *Object) GetType() Type {
	if o == nil {
		return Null
	}
	return o.kind
}

// IsNumeric reports whether the object is an integer or double vector.
func (o *Object) IsNumeric() bool { return o.GetType() == Integer || o.GetType() == Double }

// Len returns the length of an atomic vector, and 0 for other objects.
func (o *Object) Len() int {
	if o == nil {
		return 0
	}
	return o.length
}

// GetElements returns the members of a list, pairlist or environment.
// Those of an external pointer are named "protected" and "tag".
func (o *Object) GetElements() []Element {
	if o == nil {
		return nil
	}
	return o.elements
}

// GetElement returns the first member with the given name, or nil.
func (o *Object) GetElement(name string) *Object { return findElement(o.GetElements(), name) }

// GetAttribute returns an attribute or an S4 slot, or nil.
func (o *Object) GetAttribute(name string) *Object {
	if o == nil {
		return nil
	}
	return findElement(o.attributes, name)
}

func findElement(elements []Element, name string) *Object {
	for _, element := range elements {
		if element.Name == name {
			return element.Value
		}
	}
	return nil
}

// GetBytes returns the content of a raw vector, and nil for other objects.
func (o *Object) GetBytes() []byte {
	if o.GetType() != Raw {
		return nil
	}
	return o.data
}

// GetNumber returns value i of a vector. It is NaN for NA, for text and for an index out of range.
func (o *Object) GetNumber(i int) float64 {
	switch {
	case uint(i) >= uint(o.Len()):
	case o.sequence != nil:
		return o.sequence.start + float64(i)*o.sequence.step
	case o.kind == Double:
		return math.Float64frombits(binary.BigEndian.Uint64(o.data[8*i:]))
	case o.kind == Integer || o.kind == Logical:
		if value := int32(binary.BigEndian.Uint32(o.data[4*i:])); value != missingInteger {
			return float64(value)
		}
	}
	return math.NaN()
}

// GetIndex returns value i of a vector if it is an integer from 0 to math.MaxInt32, and otherwise -1.
func (o *Object) GetIndex(i int) int {
	if number := o.GetNumber(i); number >= 0 && number <= math.MaxInt32 && number == math.Trunc(number) {
		return int(number)
	}
	return -1
}

// GetText returns value i of a vector as as.character does. It is "" for NA and for an index out of range.
func (o *Object) GetText(i int) string {
	if uint(i) >= uint(o.Len()) {
		return ""
	}
	if o.strings != nil {
		return o.strings[i]
	}
	if levels := o.GetAttribute("levels"); levels != nil {
		return levels.getUnlabeledText(o.GetIndex(i) - 1)
	}
	return o.getUnlabeledText(i)
}

// getUnlabeledText ignores factor levels, so levels that refer to themselves cannot recurse.
func (o *Object) getUnlabeledText(i int) string {
	if uint(i) < uint(len(o.strings)) {
		return o.strings[i]
	}
	if number := o.GetNumber(i); !math.IsNaN(number) {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return ""
}
