package rdata

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unsafe"
)

// Limits on one serialized stream. The largest cdf package has about 7 million objects.
const (
	maxDepth       = 200
	maxObjectCount = 1 << 23
)

// Type codes that the decoder consumes without exposing their content.
const (
	typeClosure          Type = 3
	typePromise          Type = 5
	typeCall             Type = 6
	typeSpecial          Type = 7
	typeBuiltin          Type = 8
	typeString           Type = 9
	typeComplex          Type = 15
	typeDots             Type = 17
	typeExpression       Type = 20
	typeBytecode         Type = 21
	typeWeakReference    Type = 23
	typeALTREP           Type = 238
	typeAttributedList   Type = 239
	typeAttributedCall   Type = 240
	typeBaseEnvironment  Type = 241
	typeEmptyEnvironment Type = 242
	typeRepeatReference  Type = 243
	typeRepeatDefinition Type = 244
	typePersistent       Type = 247
	typePackage          Type = 248
	typeNamespace        Type = 249
	typeBaseNamespace    Type = 250
	typeMissingArgument  Type = 251
	typeUnboundValue     Type = 252
	typeGlobal           Type = 253
	typeNil              Type = 254
	typeReference        Type = 255
)

const (
	flagAttributes = 1 << 9
	flagTag        = 1 << 10
)

var errNoSignature = errors.New("invalid R data: the RDX2 or RDX3 signature is missing")

// HasWorkspaceSignature reports whether prefix, after decompression, starts a file written by R's save.
func HasWorkspaceSignature(prefix []byte) bool {
	return len(prefix) >= 5 && bytes.HasPrefix(prefix, []byte("RD")) && bytes.ContainsAny(prefix[2:3], "XAB") &&
		bytes.ContainsAny(prefix[3:4], "23") && prefix[4] == '\n'
}

// ParseWorkspace returns the named objects in the decompressed content of an .rda file.
func ParseWorkspace(content []byte) ([]Element, error) {
	if !HasWorkspaceSignature(content) {
		return nil, errNoSignature
	}
	objects, err := Parse(content[5:])
	return objects.GetElements(), err
}

// Parse returns the object in the decompressed content of an .rds file.
func Parse(content []byte) (*Object, error) {
	d := decoder{remaining: content}
	d.readHeader()
	object := d.readObject(0)
	if d.err != nil {
		return nil, d.err
	}
	return object, nil
}

// decoder keeps its first error, after which every read returns zero.
type decoder struct {
	remaining   []byte
	references  []*Object
	pool        []Object
	objectCount int
	err         error
}

func (d *decoder) setError(format string, arguments ...any) {
	if d.err == nil {
		d.err, d.remaining = fmt.Errorf("invalid R data: "+format, arguments...), nil
	}
}

func (d *decoder) readBytes(size int) []byte {
	if size > len(d.remaining) {
		d.setError("it is truncated")
		return nil
	}
	data := d.remaining[:size:size]
	d.remaining = d.remaining[size:]
	return data
}

func (d *decoder) readInt() int {
	if data := d.readBytes(4); data != nil {
		return int(int32(binary.BigEndian.Uint32(data)))
	}
	return 0
}

// readLength reads an element count and checks it against the remaining bytes.
func (d *decoder) readLength(minElementSize int) int {
	length := d.readInt()
	if length < 0 || length > len(d.remaining)/minElementSize {
		d.setError("it is truncated: a vector declares %d elements, and %d bytes remain", length, len(d.remaining))
		return 0
	}
	return length
}

// reserveObjects counts objects against maxObjectCount and reports whether they fit.
func (d *decoder) reserveObjects(count int) bool {
	if d.objectCount += count; d.objectCount > maxObjectCount {
		d.setError("the number of objects exceeds the limit of %d", maxObjectCount)
	}
	return d.err == nil
}

func (d *decoder) newObject(kind Type) *Object {
	const maxPoolSize = 1024
	if len(d.pool) == 0 {
		d.pool = make([]Object, min(d.objectCount+1, maxPoolSize))
	}
	object := &d.pool[0]
	d.pool, object.kind = d.pool[1:], kind
	return object
}

func (d *decoder) newReferencedObject(kind Type) *Object {
	object := d.newObject(kind)
	d.references = append(d.references, object)
	return object
}

func (d *decoder) readHeader() {
	if string(d.readBytes(2)) != "X\n" {
		d.setError("it is not in XDR format; save it with ascii = FALSE")
	}
	version := d.readInt()
	d.readBytes(8) // R versions
	if version == 3 {
		d.readBytes(d.readLength(1)) // the writer's encoding
	} else if version != 2 {
		d.setError("serialization version is %d; expected 2 or 3", version)
	}
}

// readString returns "" for NA.
func (d *decoder) readString() string {
	if flags := d.readInt(); Type(flags) != typeString {
		d.setError("a string has type code %d", Type(flags))
	}
	data := d.readBytes(max(0, d.readInt()))
	return unsafe.String(unsafe.SliceData(data), len(data))
}

func (d *decoder) readStrings() []string {
	values := make([]string, d.readLength(8))
	for i := range values {
		values[i] = d.readString()
	}
	return values
}

func (d *decoder) readObject(depth int) *Object { return d.readObjectWithFlags(d.readInt(), depth) }

// checkDepth reports whether decoding can continue at depth.
func (d *decoder) checkDepth(depth int) bool {
	if depth > maxDepth {
		d.setError("the nesting depth exceeds the limit of %d", maxDepth)
	}
	return d.err == nil
}

func (d *decoder) readObjectWithFlags(flags, depth int) *Object {
	if !d.checkDepth(depth) {
		return nil
	}
	switch Type(flags) {
	case typeNil, typeGlobal, typeBaseEnvironment, typeEmptyEnvironment, typeBaseNamespace, typeMissingArgument, typeUnboundValue:
		return nil
	case typeReference:
		return d.readReference(flags)
	}
	if !d.reserveObjects(1) {
		return nil
	}
	switch kind := Type(flags); kind {
	case typePersistent, typePackage, typeNamespace:
		object := d.newReferencedObject(Environment)
		d.readInt()
		if names := d.readStrings(); kind == typePersistent && len(names) > 0 {
			object.recordName = names[0]
		}
		return object
	case Symbol:
		object := d.newReferencedObject(Symbol)
		object.strings, object.length = []string{d.readString()}, 1
		return object
	case Environment:
		return d.readEnvironment(depth)
	case Pairlist, typeClosure, typePromise, typeCall, typeDots:
		return d.readPairlist(flags, depth)
	case typeALTREP:
		return d.readAttributes(d.readALTREP(depth), depth)
	}
	object := d.readPayload(Type(flags), depth)
	if flags&flagAttributes != 0 {
		d.readAttributes(object, depth)
	}
	return object
}

func (d *decoder) readReference(flags int) *Object {
	index := flags >> 8
	if index == 0 {
		index = d.readInt()
	}
	if index < 1 || index > len(d.references) {
		d.setError("reference %d is outside the %d objects read so far", index, len(d.references))
		return nil
	}
	return d.references[index-1]
}

// readPayload reads an object of a type whose attributes follow its content.
func (d *decoder) readPayload(kind Type, depth int) *Object {
	object := d.newObject(kind)
	readVector := func(elementSize int) {
		object.length = d.readLength(elementSize)
		object.data = d.readBytes(object.length * elementSize)
	}
	switch kind {
	case Raw, typeSpecial, typeBuiltin:
		readVector(1)
	case Logical, Integer:
		readVector(4)
	case Double:
		readVector(8)
	case typeComplex:
		readVector(16)
	case Character:
		object.strings = d.readStrings()
		object.length = len(object.strings)
	case List, typeExpression:
		object.elements = d.readListElements(depth)
	case ExternalPointer:
		d.references = append(d.references, object)
		object.elements = []Element{{"protected", d.readObject(depth + 1)}, {"tag", d.readObject(depth + 1)}}
	case typeWeakReference:
		d.references = append(d.references, object)
	case typeBytecode:
		d.readInt() // the number of repeated calls
		d.skipBytecode(depth + 1)
	case S4:
	default:
		d.setError("type code %d is unknown", kind)
	}
	return object
}

func (d *decoder) readListElements(depth int) []Element {
	length := d.readLength(4)
	// Nested lists could otherwise each reserve memory for all remaining bytes. Short lists are bounded by their own count.
	const maxUncountedLength = 4
	if length > maxUncountedLength && !d.reserveObjects(length/maxUncountedLength) {
		return nil
	}
	elements := make([]Element, length)
	for i := range elements {
		elements[i].Value = d.readObject(depth + 1)
	}
	return elements
}

func (d *decoder) readAttributes(object *Object, depth int) *Object {
	object.attributes = d.readObject(depth + 1).GetElements()
	if names := object.GetAttribute("names"); names != nil && object.kind == List {
		for i := range object.elements {
			object.elements[i].Name = names.GetText(i)
		}
	}
	return object
}

// readPairlist iterates over the cells, so a long pairlist does not count as deep nesting.
func (d *decoder) readPairlist(flags, depth int) *Object {
	object := d.newObject(Type(flags))
	for d.err == nil {
		if flags&flagAttributes != 0 {
			d.readObject(depth + 1)
		}
		var name string
		if flags&flagTag != 0 {
			name = d.readObject(depth + 1).GetText(0)
		}
		object.elements = append(object.elements, Element{name, d.readObject(depth + 1)})
		if flags = d.readInt(); Type(flags) != Pairlist {
			d.readObjectWithFlags(flags, depth+1) // NULL, a function's body or the tail of a dotted pair
			break
		}
		if len(object.elements)%4 == 0 {
			d.reserveObjects(1)
		}
	}
	return object
}

func (d *decoder) readEnvironment(depth int) *Object {
	object := d.newReferencedObject(Environment)
	d.readInt()             // whether it is locked
	d.readObject(depth + 1) // its parent
	var bindings []Element
	frame := Element{Value: d.readObject(depth + 1)}
	for _, bucket := range append([]Element{frame}, d.readObject(depth+1).GetElements()...) {
		if bucket.Value.GetType() == Pairlist {
			bindings = append(bindings, bucket.Value.elements...)
		}
	}
	object.elements = bindings
	return d.readAttributes(object, depth)
}

// readALTREP reads the compact representations of vectors that base R writes.
func (d *decoder) readALTREP(depth int) *Object {
	getFirst := func(container *Object) *Object {
		if elements := container.GetElements(); len(elements) > 0 {
			return elements[0].Value
		}
		return nil
	}
	class, state := getFirst(d.readObject(depth+1)).GetText(0), d.readObject(depth+1)
	object := d.newObject(Double)
	switch class {
	case "compact_intseq", "compact_realseq":
		if length := state.GetIndex(0); length >= 0 && !math.IsNaN(state.GetNumber(2)) {
			object.length, object.sequence = length, &arithmeticSequence{state.GetNumber(1), state.GetNumber(2)}
			return object
		}
	case "deferred_string", "wrap_integer", "wrap_logical", "wrap_real", "wrap_string", "wrap_raw":
		if vector := getFirst(state); vector != nil { // GetText formats the numbers of a deferred string
			*object = *vector
			return object
		}
	}
	d.setError("ALTREP class %q is unsupported or its state is invalid", class)
	return object
}

// skipBytecode consumes a compiled function body: its instructions and its constants.
func (d *decoder) skipBytecode(depth int) {
	d.readObject(depth + 1)
	for range d.readLength(4) {
		if kind := Type(d.readInt()); kind == typeBytecode && d.checkDepth(depth) {
			d.skipBytecode(depth + 1)
		} else {
			d.skipConstant(kind, depth+1)
		}
	}
}

// skipConstant consumes one constant of compiled code. Calls have an encoding of their own there.
func (d *decoder) skipConstant(kind Type, depth int) {
	for ; d.checkDepth(depth); kind = Type(d.readInt()) {
		if kind == typeRepeatDefinition {
			d.readInt()
			kind = Type(d.readInt())
		}
		switch kind {
		case typeRepeatReference:
			d.readInt()
			return
		case typeAttributedCall, typeAttributedList:
			d.readObject(depth + 1)
		case typeCall, Pairlist:
		default:
			d.readObject(depth + 1)
			return
		}
		d.readObject(depth + 1) // the tag
		d.skipConstant(Type(d.readInt()), depth+1)
	}
}
