// Package analysis repeats, on any chips, the analyses of the two papers behind the models:
// [G] Gharaibeh, Fodor and Gibas 2007, and [K] Kroll, Barkema and Carlon, arXiv:0712.3494.
//
// Each kind of analysis gives these tables, in this order. A probe_type is PM or MM.
//
//	linear      [G] Eq. 2 to 4, Fig. 1. Takes Scale.
//	  linear           chip probe_type predictor scale probes intercept slope r2 p_value
//	                   (predictor: gc, dG or longest_free; scale: raw or log)
//	search      [G] Fig. 4, on PMs.
//	  search           chip tb cutoff r2
//	  search_best      chip tb cutoff r2 r2_psaa r2_nm
//	                   (r2_psaa is at the options' tb and cutoff)
//	shuffle     [G] Fig. 5, on PMs. Takes Seed.
//	  shuffle          chip folds varied tb cutoff r2
//	                   (folds: true, shuffled or random; varied: tb or cutoff, the other being the options')
//	  shuffle_gain     chip folds r2 r2_nm gain
//	gain        [G] Table 1.
//	  gain             chip probe_type probes r2_nm r2_psaa
//	  gain_summary     probe_type chips probes nm_mean nm_sd psaa_mean psaa_sd v p_value
//	                   (v and p_value: the paired one-sided Wilcoxon test of psaa over nm)
//	affinity    [G] Eq. 5 and 6.
//	  affinity         chip model probe_type position base affinity
//	                   (model: nm or psaa; in ln intensity, centered within each position, which counts from the 5' end)
//	stacking    [K] Fig. 2, Table 1 and Eq. 7.
//	  strengths        chip dinucleotide strength
//	  weights          chip parameter weight
//	                   (parameter: p1 to p5, p_l or p_p)
//	  stacking         dinucleotide dG strength sd
//	                   (dG of the RNA/DNA stack in kcal/mol; the mean and SD over chips)
//	  stacking_fit     chips r intercept slope
//	                   (the line of strength on dG; r is with -dG, so positive as in the paper)
//	identity    [K] section III.2. Reads no chip.
//	  identity         dx dy pairs identity chance
//	                   (the fraction of equal bases in an MM, or a PM on a PM-only chip, and the probe at dx, dy from it)
//	  composition      base share
//	profile     [K] Fig. 3 and 4. Needs Sets.
//	  profile          chip probeset probe x y series intensity
//	                   (probe counts from 1 in the annotation's order; series: PM, MM or a method)
//	deviation   [K] Table 2. Takes Sets, Absent and Concentrations.
//	  deviation        chip method probes d
//	  deviation_summary  method chips probes d
//
// The methods are combined, psaa, nm, neighbor (on chips with MMs) and rma.
package analysis
