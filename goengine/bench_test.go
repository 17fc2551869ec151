package goengine_test

import (
	"slices"
	"testing"

	"psaa/goengine"
)

// BenchmarkExpression is a complete run on 24 gzipped text chips, for profiling. `make bench` compares with other tools.
func BenchmarkExpression(b *testing.B) {
	paths := slices.Repeat(listRealChips(b, "brain-u95av2"), 3)
	input := goengine.Input{Paths: paths, Annotation: goengine.AnnotationInput{Input: newRealTableInput(b, u95Table)}}
	b.Setenv("PSAA_CACHE", b.TempDir())
	for _, model := range goengine.Models {
		b.Run(model, func(b *testing.B) {
			for b.Loop() {
				must(runInput(b.Context(), input, newOptions(model), goengine.TaskExpression))(b)
			}
		})
	}
}
