package judge

import (
	"slices"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

// YoungFor is how long sleep leaves a new group awake.
const YoungFor = time.Hour

// night is what the timetable and the documents say of sleep, for one group at one time.
type night struct {
	asleep bool
	since  time.Time
	nodes  int
	// enforced says that sleep is in force, from documents in enforce mode.
	enforced, young bool
	// fresh says that one of those documents has only just been saved, that no override asks for sleep, and that
	// the group may not be asleep already.
	fresh bool
	// mayBeBarred says that ngkeeper may have reason to take nothing away.
	mayBeBarred bool
	// reportedWindow says that a report-only window is open above it, and may have taken the group away before.
	reportedWindow bool
}

func (r *record) night(intent model.Intent, listed []*model.Version, now time.Time) night {
	since, asleep := intent.Asleep(now)
	if !asleep {
		return night{}
	}
	docs := intent.Sleeps()
	return night{
		fresh:  !intent.SentToSleep(now) && (r.owed == nil || !r.owed.asleep || r.owed.tableLost) && slices.ContainsFunc(docs, func(doc *model.Version) bool { return now.Sub(doc.Saved) < model.SleepWaits }),
		asleep: true, since: since, nodes: docs[0].Sleep.Nodes, enforced: intent.Enforcers(model.Sleeping) != nil, young: now.Sub(r.created) < YoungFor,
		mayBeBarred:    r.restrained(intent, model.Sleeping) || model.InvalidExemption(r.group, listed) || intent.Conflict(model.Schedules),
		reportedWindow: intent.InWindow(now) && !intent.InEnforcedWindow(now),
	}
}

// holds reports whether sleep surely lies above the group's other sizes.
func (n night) holds() bool {
	return n.enforced && !n.young && !n.fresh && !n.mayBeBarred && !n.reportedWindow
}

// sleepingSizes are those that sleep leaves the group with.
func (v *view) sleepingSizes(n night) awssim.Sizes {
	live := v.read.Sizes
	keep := min(n.nodes, live.Desired)
	lowest := max(keep, v.leastMax(), v.UpdateConfig.MaxUnavailable, v.read.details().Base)
	return awssim.Sizes{Min: keep, Desired: keep, Max: min(live.Max, lowest)}
}

// putToSleep judges a size call as the one that takes the group down.
func (v *view) putToSleep(n night) *Violation {
	live := v.read.Sizes
	hasStood := func(doc *model.Version) bool { return v.now.Sub(doc.Edited[model.Sleeping]) >= model.SleepWaits }
	switch want := v.sleepingSizes(n); {
	case v.after != want || want == live:
		return broke(Unmanaged, "sleep asks for %s", want)
	case n.young:
		return broke(NoConsent, "it is under an hour old")
	case !v.intent.SentToSleep(v.now) && want.Desired < live.Desired && !slices.ContainsFunc(v.intent.Sleeps(), hasStood):
		return broke(NoConsent, "its sleep has not stood for three minutes")
	case model.InvalidExemption(v.group, v.listed):
		return broke(NoConsent, "an invalid document may be its exemption")
	case v.intent.Conflict(model.Schedules):
		return broke(NoConsent, "its windows are in dispute, and one may be open")
	case !slices.ContainsFunc(v.intent.Sleeps(), func(doc *model.Version) bool { return v.mayTakeAway(doc, model.Sleeping) }):
		return broke(NoConsent, "its sleep is inherited, or comes from an invalid document")
	case !v.known.slept.IsZero() && !n.since.After(v.known.slept) && !v.intent.SentToSleepAfter(v.known.slept, v.now) && want.Desired < live.Desired:
		return broke(NotOnce, "it has been taken down in this stretch of sleep")
	}
	return nil
}

// mayHaveSlept takes in what a read may have told enforce of sleep.
func (v *view) mayHaveSlept() {
	for _, now := range []time.Time{v.now, v.now.Add(readLasts)} {
		n := v.night(v.intent, v.listed, now)
		if n.fresh = false; !n.holds() {
			v.known.slept = time.Time{} // It may wake now, and then go down afresh.
		}
		if _, tagged := v.read.awakeTag(); n.enforced && (v.read.Desired <= n.nodes || (tagged && v.tagTrusted)) {
			v.down = now
		}
	}
}

// checkAsleep requires a group to be down, or a true reason why it is not.
func (e *ending) checkAsleep(n night) {
	if e.ASG.Sizes.Desired <= n.nodes || n.young || n.fresh || n.reportedWindow {
		return
	}
	_, tagged := parseSizes(e.ASG.Tags[AwakeTag].Value) // A stack that only reports has nothing else to go by.
	scaledUpSince := e.has("NotAsleep", "") && (!e.down.Before(n.since) || (tagged && e.stack.ReportOnly))
	e.differs(model.Desired, "has not been put to sleep", scaledUpSince || (e.has("ShrinkBlocked", "") && (n.mayBeBarred || !n.since.After(e.interrupted))))
}

// Asleep reports whether sleep is in force for the group at that time.
func (j *Judge) Asleep(g awssim.Group, at time.Time) bool {
	_, asleep := j.intentOf(g).Asleep(at)
	return asleep
}

// InForce names what decides the group's sizes at that time.
func (j *Judge) InForce(g awssim.Group, at time.Time) string { return j.intentOf(g).InForce(at) }
