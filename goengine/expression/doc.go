// Package expression computes expression values from PM intensities: background
// correction, and the quantile normalization and median polish of Irizarry et al.
// (2003), Biostatistics 4:249, as package affy implements them. Package robust has the default method.
//
// A member is a probe as part of one set, indexed as in chip.Design.Members.
// NaN is a missing value, and affects no other value.
package expression
