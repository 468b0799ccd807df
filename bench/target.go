package main

import "slices"

// A target is a figure worked out from some jobs, and the limits that it should keep.
type target struct {
	name      string
	jobs      []*job
	figure    func() float64
	unit      string
	higher    bool    // more is better
	must, aim float64 // no aim if zero
	place     *place  // in the survey, which has no limits
}

func (t target) meets(limit float64) bool {
	if t.higher {
		return t.figure() >= limit
	}
	return t.figure() <= limit
}

func (t target) aiming(aim float64) target {
	t.aim = aim
	return t
}

// faster compares a job's rows a second with those of the best of some others.
func faster(name string, must float64, ours *job, others ...*job) target {
	figure := func() float64 {
		best := 0.0
		for _, j := range others {
			best = max(best, j.rowsPerSecond())
		}
		return ours.rowsPerSecond() / best
	}
	return target{name: name, jobs: append([]*job{ours}, others...), figure: figure, unit: "x the speed", higher: true, must: must}
}

// slower compares a job's time for each row with another's.
func slower(name string, must float64, ours, base *job) target {
	figure := func() float64 { return base.rowsPerSecond() / ours.rowsPerSecond() }
	return target{name: name, jobs: []*job{ours, base}, figure: figure, unit: "x the time", must: must}
}

func quick(name string, milliseconds float64, j *job) target {
	figure := func() float64 { return j.medianSeconds() * 1000 }
	return target{name: name, jobs: []*job{j}, figure: figure, unit: " ms", must: milliseconds}
}

// small holds the largest of some jobs' peaks to the memory limit.
func small(name string, jobs ...*job) target {
	figure := func() (peak float64) {
		for _, j := range jobs {
			peak = max(peak, j.peak())
		}
		return peak
	}
	return target{name: name, jobs: jobs, figure: figure, unit: " MB", must: 150}
}

// tolerance is how far a figure may rise and still count as the same.
const tolerance = 1.2

// flat compares the memory for a large file with that for a smaller one.
func flat(name string, large, base *job) target {
	figure := func() float64 { return large.peak() / base.peak() }
	return target{name: name, jobs: []*job{large, base}, figure: figure, unit: "x the memory", must: tolerance}
}

func allTargets(n int) []target {
	return slices.Concat(cleanTargets(n), badDataTargets(n), operationTargets(n), formatTargets(n), mysqlTargets(n), httpTargets(n), brokerTargets(n), surveyTargets(n), growthTargets(n))
}
