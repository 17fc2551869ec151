package spill

import (
	"errors"
	"os"
	"slices"
	"testing"
)

func TestMatrixReadsRowBlocksAndLeavesNoFile(t *testing.T) {
	directory := t.TempDir()
	t.Setenv(tempDirectoryVariable, directory)
	matrix, err := New[float64](3)
	if err != nil {
		t.Fatal(err)
	}
	block := make([]float64, 4)
	err = errors.Join(matrix.Write(1, 0, []float64{4, 5, 6}), matrix.Write(0, 1, []float64{2, 3}), matrix.ReadRows(1, 3, block), matrix.Close())
	if expected := []float64{2, 3, 5, 6}; err != nil || !slices.Equal(block, expected) {
		t.Errorf("block is %v, expected %v; error: %v", block, expected, err)
	}
	if entries, err := os.ReadDir(directory); err != nil || len(entries) > 0 {
		t.Errorf("remaining files: %v; error: %v", entries, err)
	}
}
