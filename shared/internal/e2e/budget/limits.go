package budget

import (
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// The limits that both the tests and the benchmark hold ngkeeper to.
const (
	// MeanCallsPerGroup and MostCallsPerGroup bound the shared calls of quiet sweeps, from 300 groups up.
	MeanCallsPerGroup = 0.10
	MostCallsPerGroup = 0.20
	// FirstSweeps is how many it may take to read 3,000 groups into an empty table.
	FirstSweeps = 10
	// WakeWithin and WakeAllWithin are how long 300 and 3,000 groups may take to wake.
	WakeWithin    = 90 * time.Second
	WakeAllWithin = 10 * time.Minute
	// PauseWithin is how soon a pause stops a mass sleep.
	PauseWithin = 15 * time.Second

	// EditCalls bounds the shared calls of apply and enforce for one edit to one group, before CloudTrail's echoes.
	// Each document of a push may cost as much.
	EditCalls           = 12
	EditCallsWithEchoes = 20
	// ResizeCalls bounds them for each group in a mass resize, before the echoes.
	ResizeCalls = 4

	// PeakWindow is the stretch that PeakLimits hold over.
	PeakWindow = 5 * time.Second
)

// PeakLimits bound the calls of the functions and the command line together.
var PeakLimits = []struct {
	Name, Service string
	PerSecond     float64
}{{"EKS", awssim.EKS, 60}, {"Auto Scaling", awssim.AutoScaling, 15}, {"Parameter Store", awssim.SSM, 30}}

// Rotation is how many sweeps describe every group once, and so how many an average is taken over.
const Rotation = 15

// MostTableWrites bounds a quiet sweep of that many groups.
func MostTableWrites(groups int) int { return 10 + groups/100 }
