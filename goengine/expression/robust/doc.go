// Package robust is the default method from backgrounds to expression values. It makes three passes over a batch:
//
//  1. Sample.Encode and Batch.Add store each chip and accumulate the batch's mean chip.
//  2. biasModel normalizes each chip and removes its bias against that mean.
//  3. setModel subtracts the mean background and summarizes each set.
//
// The resulting Model applies steps 2 and 3 to later chips. docs/expression.md has the formulas.
//
// Vectors are by member (see package expression), and NaN is a missing value. Intensities are natural
// logarithms relative to the chip's mean background; signals and expression values are in log2.
package robust
