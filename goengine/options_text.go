package goengine

import (
	"encoding/json/v2"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// DecodeOptions parses each option's values into the field with that JSON name, in the first of
// targets that has one. A target is a pointer to a struct. Only a slice accepts several values.
func DecodeOptions(values map[string][]string, targets ...any) error {
	fields := map[string]reflect.Value{}
	for _, target := range slices.Backward(targets) {
		maps.Copy(fields, mapFields(target))
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		field, exists := fields[name]
		if !exists {
			return NewOptionError("there is no option %q for this task", name)
		}
		if !decodeField(field, values[name]) {
			return NewOptionError("%s cannot be %.80q; its type is %s", name, strings.Join(values[name], ", "), field.Kind())
		}
	}
	return nil
}

// EncodeOptions returns the fields of a struct that are not slices, as text, by JSON name.
func EncodeOptions(target any) map[string]string {
	values := map[string]string{}
	for name, field := range mapFields(target) {
		if field.Kind() != reflect.Slice {
			values[name] = fmt.Sprint(field)
		}
	}
	return values
}

// mapFields returns the fields of a struct and of its embedded structs by JSON name.
func mapFields(target any) map[string]reflect.Value {
	value, fields := reflect.Indirect(reflect.ValueOf(target)), map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(value.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = value.FieldByIndex(field.Index)
		}
	}
	return fields
}

func decodeField(field reflect.Value, texts []string) (ok bool) {
	if field.Kind() == reflect.Slice {
		field.Set(reflect.MakeSlice(field.Type(), len(texts), len(texts)))
		for i := range texts {
			if !decodeField(field.Index(i), texts[i:i+1]) {
				return false
			}
		}
		return true
	}
	switch {
	case len(texts) != 1:
		return false
	case field.Kind() == reflect.String:
		field.SetString(texts[0])
		return true
	case field.CanFloat(): // JSON has no NaN or Inf, which Validate reports with the allowed range
		number, err := strconv.ParseFloat(texts[0], 64)
		field.SetFloat(number)
		return err == nil
	}
	return texts[0] != "null" && json.Unmarshal([]byte(texts[0]), field.Addr().Interface()) == nil
}
