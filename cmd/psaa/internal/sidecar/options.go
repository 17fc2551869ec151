package sidecar

import (
	"encoding/json/v2"

	"google.golang.org/protobuf/encoding/protojson"

	"psaa/goengine"
	psaav1 "psaa/proto/psaa/v1"
)

// decodeOptions overrides the defaults with the fields that are set. The fields have the options' JSON names.
func (s *service) decodeOptions(requested *psaav1.Options) (goengine.Options, error) {
	values := map[string][]string{}
	for field, value := range requested.ProtoReflect().Range {
		if field.Name() != "energies_file" {
			values[string(field.Name())] = []string{value.String()}
		}
	}
	options := goengine.DefaultOptions()
	options.Energies = string(requested.GetEnergiesFile())
	if err := goengine.DecodeOptions(values, &options); err != nil {
		return options, err
	}
	if options.Threads == 0 || options.Threads > s.limits.Threads {
		options.Threads = s.limits.Threads
	}
	return options, options.Validate()
}

func encodeOptions(options goengine.Options) (*psaav1.Options, error) {
	text, err := json.Marshal(options)
	if err != nil {
		return nil, err
	}
	message := new(psaav1.Options)
	return message, protojson.Unmarshal(text, message)
}
