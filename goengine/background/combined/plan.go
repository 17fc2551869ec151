package combined

import (
	"psaa/goengine/background"
	"psaa/goengine/background/combined/internal/network"
)

// trainingPlan holds the hyperparameters with which each chip of a design trains its network.
type trainingPlan struct {
	maxCandidateCount int      // of probes, about half of which are absent
	cellTypeCount     cellType // 2 if MMs are examples too
	minibatchCount    int
	schedule          network.Schedule
}

// newTrainingPlan fine-tunes for one epoch on a sample if isPretrained is set, and otherwise trains up to 5 times as long.
func newTrainingPlan(probeCount int, training background.Training, isPretrained bool) trainingPlan {
	const candidatesPerMinibatch = 420
	p := trainingPlan{maxCandidateCount: 1 << 18, cellTypeCount: 1, schedule: network.Schedule{LearningRate: 0.025, L2Penalty: 1}}
	minStepCount := 1100
	if isPretrained {
		p.schedule.LearningRate, minStepCount = 0.018, 200
		// The pretraining data has no controls, so a fit on controls has more to learn, and keeps the larger sample.
		if training != background.OnControls {
			p.maxCandidateCount = 100_000
		}
	}
	// An MM nearly duplicates its PM as an example, so it is worthwhile only if PMs are scarce.
	if training == background.OnMismatches && (!isPretrained || 2*probeCount <= p.maxCandidateCount) {
		p.cellTypeCount = 2
	}
	p.minibatchCount = 1 + min(probeCount, p.maxCandidateCount)*int(p.cellTypeCount)/candidatesPerMinibatch
	p.schedule.StepCount = max(p.minibatchCount, min(minStepCount, 200+2*p.minibatchCount, 60+8*p.minibatchCount))
	return p
}
