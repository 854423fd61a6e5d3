package sizes

import (
	"errors"
	"fmt"
	"go/build"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan/terms"
)

func TestSettle(t *testing.T) {
	underway := func(u Underway) change { return func(in *Input) { in.Underway = u } }
	undated := underway(Underway{Undated: map[intent.ID]error{"prod/web": errors.New("no history")}})
	check(t, func(in Input) string {
		trusted, report := settle(in)
		return fmt.Sprint(trusted, ": ", list(describeReport(report)))
	}, []rule{
		{"a group at rest can be acted on", at(12, "1/4/10", "size: {min: 2}"), "true: nothing"},
		{"not while enforce's own write is under way", at(12, "1/4/10", "", underway(Underway{Write: "a write"})), "false: waits"},
		{"nor in an update", at(12, "1/4/10", "size: {min: 2}", underway(Underway{Update: "it updates"})), "false: waits"},
		{"which is no news where nothing asks for a size", at(12, "1/4/10", nights, underway(Underway{Update: "it updates"})), "false: nothing"},
		{"but is in the night", at(22, "1/4/10", nights, underway(Underway{Update: "it updates"})), "false: waits"},
		{"nor on a read from before the last update", at(12, "1/4/10", "", underway(Underway{Stale: true})), "false: waits"},
		{"nor while consent cannot be dated", at(12, "1/4/10", "size: {max: 2, shrinkFrom: 4}", undated), "false: Unreadable"},
		{"unless that document decides no size", at(12, "1/4/10", nights, undated), "true: nothing"},
	})
}

func TestTimetable(t *testing.T) {
	name := func(p period) string {
		if !p.away() {
			return "own"
		}
		return p.name() + " until " + p.Until.Format("15:04")
	}
	check(t, func(in Input) string {
		followed, reported := periodsOf(in).followed(in.Memory.Saved)
		if reported.away() {
			return name(followed) + ", reporting " + name(reported)
		}
		return name(followed)
	}, []rule{
		{"by day a group has its own sizes", at(12, "1/4/10", nights), "own"},
		{"at night it sleeps", at(23, "1/4/10", nights), "sleep until 07:00"},
		{"a window lies above sleep", at(21, "1/4/10", nights+evening), "window evening until 22:00"},
		{"so does a floor", at(21, "1/4/10", nights+sale), "floor sale until 22:00"},
		{"report mode is only reported", at(23, "1/4/10", "mode: report\n"+nights), "own, reporting sleep until 07:00"},
		{"unless that document has taken the group down", at(23, "0/0/1", "mode: report\n"+nights, record("1/4/10")), "sleep until 07:00"},
	})
}

func TestRecover(t *testing.T) {
	spent := func(in *Input) {
		in.Memory.Spent = []SpentTag{{Tag: parse("2/6/10"), LastSet: parse("0/0/1"), BoundsMoved: true, At: monday(7)}}
		in.Memory.SeenAwake = true
	}
	lastResize := func(from, to string) change {
		return func(in *Input) { in.Memory.Saved.SetFrom, in.Memory.Saved.LastSet = parse(from), parse(to) }
	}
	predecessor := func(in *Input) { in.Predecessors = []*SavedSizes{asleepFrom("2/6/10")} }
	check(t, func(in Input) string { return describeSaved(recoverSaved(in, periodsOf(in), true).saved) }, []rule{
		{"a group that is first seen has its own sizes", at(23, "2/6/10", nights), "none"},
		{"the record and the tag agree", at(23, "0/0/1", nights, record("2/6/10"), tag("2/6/10")), "asleep 2/6/10"},
		{"the tag alone will do", at(23, "0/0/1", nights, tag("2/6/10")), "asleep 2/6/10"},
		{"so will the record", at(23, "0/0/1", nights, record("2/6/10"), tag("garbled")), "asleep 2/6/10"},
		{"whatever has happened to the group", at(32, "0/0/10", nights, record("2/6/10")), "asleep 2/6/10"},
		{"a lower tag lowers nothing", at(23, "0/0/1", nights, record("2/6/10"), tag("0/0/1")), "asleep 2/6/10"},
		{"each raises the other", at(23, "0/0/1", nights, record("2/6/10"), tag("1/8/9")), "asleep 2/8/10"},
		{"a tag cannot lower max", at(12, "2/6/10", "", tag("2/2/3")), "in a window -/2/-"},
		{"nor keep nodes that are about to go from being saved", at(23, "2/6/10", nights, tag("0/0/1")), "asleep -/6/-"},
		{"a spent tag wakes nothing", at(12, "2/3/10", nights, spent, tag("2/6/10")), "none"},
		{"unless the group looks asleep again", at(23, "0/0/1", nights, spent, tag("2/6/10")), "asleep 2/6/10"},
		{"also if sleep keeps more nodes than it did then", at(23, "2/2/2", strings.Replace(nights, "}", ", nodes: 2}", 1), spent, tag("2/6/10")), "asleep 2/6/10"},
		{"the tag has a bound that the record lacks", at(23, "0/6/10", nights, record("2/6/10"), tag("2/6/10"), func(in *Input) { in.Memory.Saved.Sizes.Min = nil }), "asleep 2/6/10"},
		{"bounds that someone raised are saved", at(23, "4/4/30", nights, record("2/6/10"), tag("2/6/10")), "asleep 4/6/30"},
		{"but not those still below the saved ones", at(23, "1/1/5", nights, record("2/6/10"), tag("2/6/10")), "asleep 2/6/10"},
		{"a bound that ngkeeper did not set is someone else's, even below one that it did", at(23, "3/6/12", nights, record("2/6/10"), lastResize("5/6/20", "8/8/14")), "asleep 3/6/12"},
		{"one that a lost call was to move is not", at(23, "5/6/20", nights, record("2/6/10"), lastResize("5/6/20", "8/8/14")), "asleep 2/6/10"},
		{"a replacement takes its predecessor's", at(23, "0/0/1", nights, justCreated, predecessor), "asleep 2/6/10"},
		{"also when it is made by day", at(36, "0/0/1", nights, justCreated, predecessor), "asleep 2/6/10"},
		{"unless it has sizes of its own", at(23, "1/2/5", nights, justCreated, predecessor), "none"},
		{"with no predecessor, sleeping sizes are not known to be its own", at(12, "0/0/1", nights, justCreated), "asleep -/-/-"},
		{"they are if it had them before it had a sleep", at(12, "0/0/1", nights), "none"},
	})
}

func stackOf(in Input) stack {
	all := periodsOf(in)
	return layersOf(in, all, recoverSaved(in, all, true), true)
}

func TestANewTagHoldsABoundThatIsStillOwed(t *testing.T) {
	in := at(19, "0/4/10", evening, tag("0/4/10"))
	in.Memory.Saved = &SavedSizes{Sizes: fleet.SomeSizes{Min: new(3)}, LastSet: in.live()}
	if got := recoverSaved(in, periodsOf(in), true).saved.Tag.String(); got != "3/4/10" {
		t.Errorf("the tag is to be %s, want 3/4/10", got)
	}
}

func TestLayers(t *testing.T) {
	const shrink = "size: {desired: 3, shrinkFrom: 6}\n"
	desiredOnly := func(in Input) string {
		all := periodsOf(in)
		var s stack
		unchanged(func() recovered { return recoverSaved(in, all, true) }, func(found recovered) { s = layersOf(in, all, found, true) })
		var parts []string
		for _, l := range s.layers {
			if l.field == intent.FieldDesired || l.origin == FromFloor {
				parts = append(parts, describeLayer(&l))
			}
		}
		return list(append(parts, describeReport(s.report)...))
	}
	check(t, desiredOnly, []rule{
		{"size asks", at(12, "1/4/10", "size: {desired: 5}"), "size desired 5"},
		{"a window lies above it", at(19, "1/4/10", strings.Replace(evening, "max: 10", "max: 10, desired: 5", 1)), "window desired 3, size desired 5"},
		{"a floor lies above all", at(19, "1/4/10", sale+"size: {desired: 5}"), "floor min 6, floor max 12, size desired 5"},
		{"sleep sets size aside", at(23, "1/4/10", nights+"size: {desired: 5}"), "sleep desired 0, size desired 5 (set aside while asleep)"},
		{"it takes a group down once", at(23, "0/1/1", nights, record("2/6/10")), "sleep desired 0 (done), saved desired 6 (saved until the sleep ends), NotAsleep"},
		{"an inherited sleep leaves size in force", at(23, "1/4/10", nights+"size: {desired: 5}", inherited(intent.FieldSleep)), "sleep desired 0 (held back), size desired 5, ShrinkBlocked"},
		{"a young group waits", at(23, "1/4/10", nights, justCreated), "sleep desired 0 (waits), waits"},
		{"a sleep in report mode is only shown", at(23, "1/4/10", "mode: report\n"+nights), "sleep desired 0 (only reported)"},
		{"in the morning the saved size is a layer", at(31, "0/0/1", nights, record("2/6/10")), "saved desired 6"},
		{"a shrink with consent lowers it", at(31, "0/0/1", nights+shrink, record("2/6/10")), "size desired 3, saved desired 3"},
		{"not past the consent's ceiling", at(31, "0/0/1", nights+shrink, record("2/7/10")), "size desired 3, saved desired 7"},
		{"nor below min", at(31, "0/0/1", nights+shrink, record("4/6/10")), "size desired 3, saved desired 6"},
		{"nor in a pause", at(31, "0/0/1", nights+shrink, record("2/6/10"), paused(40)), "size desired 3, saved desired 6"},
		{
			"an inherited pin keeps no node from coming back", at(31, "0/0/1", nights+"size: {desired: 3, pinned: true}", record("2/6/10"), inherited(intent.FieldDesired)),
			"size desired 3 (held back), saved desired 6, ShrinkBlocked",
		},
	})
}

func TestResolve(t *testing.T) {
	check(t, func(in Input) string {
		var parts []string
		unchanged(func() stack { return stackOf(in) }, func(s stack) {
			for _, l := range resolve(in, s).goal.list() {
				parts = append(parts, describeLayer(l))
			}
		})
		return list(parts)
	}, []rule{
		{"the highest layer wins each field", at(19, "1/4/10", evening), "window min 3, size max 10, window desired 3"},
		{"report mode wins nothing", at(12, "1/4/10", "mode: report\nsize: {min: 2}"), "nothing"},
		{"the saved sizes win where no document decides", at(31, "0/0/1", nights+"size: {min: 1}", record("2/6/10")), "size min 1, saved max 10, saved desired 6"},
		{"a saved max makes room for a document's min", at(31, "0/0/1", nights+"size: {min: 12}", record("2/6/10")), "size min 12, saved max 12, saved desired 6"},
		{"a pin is what a group wakes to", at(31, "0/0/1", nights+"size: {desired: 3, pinned: true}", record("2/6/10")), "saved min 2, saved max 10, size desired 3, saved desired 3"},
		{"a group that has its nodes needs no waking", at(31, "0/7/10", nights, record("2/6/10")), "saved min 2, saved max 10"},
		{"a floor wins where the rest is lower", at(19, "1/4/20", sale+"size: {min: 2}"), "floor min 6"},
		{"it lifts a pin", at(19, "6/6/12", sale+"size: {desired: 2, pinned: true}"), "size desired 6"},
		{"it stops a bound on its way down", at(19, "6/6/30", sale+"size: {max: 8}"), "size max 12"},
	})
}

func TestEachLoserHasItsReason(t *testing.T) {
	check(t, func(in Input) string {
		var parts []string
		for _, s := range Decide(in).Standings() {
			if s.Field == intent.FieldMin {
				parts = append(parts, fmt.Sprint(s.Value, " ", s.Outcome))
			}
		}
		return list(parts)
	}, []rule{
		{"under a window", at(19, "1/4/10", evening), "3 decides, 1 set aside by the window evening"},
		{"under a floor", at(19, "1/4/10", sale+"size: {min: 2}"), "6 decides, 2 set aside by the floor sale"},
		{"a floor that is met", at(19, "8/8/20", sale), "6 met without it"},
		{"asleep", at(23, "1/4/10", nights+"size: {min: 1}"), "0 decides, 1 set aside while asleep"},
		{"waking", at(31, "0/0/1", nights+"size: {min: 1}", record("2/6/10")), "1 decides, 2 loses: prod/web decides it"},
	})
}

func TestFit(t *testing.T) {
	inPlace := func(field intent.Field, value string) change {
		return source(field, func(s *terms.Source) { s.InPlace = value })
	}
	contested := func(in *Input) { in.Contest.LastPutBack = in.Now.Add(-time.Minute) }
	selfManaged := func(in *Input) { in.Nodegroup.SelfManaged = true }
	check(t, func(in Input) string {
		var parts []string
		unchanged(func() winners { return resolve(in, stackOf(in)).enforced() }, func(w winners) {
			g := fit(in, w)
			for _, s := range g.stages {
				parts = append(parts, strings.TrimSpace(s.sizes.String()+" "+strings.Split(s.hold.Text, ";")[0]))
			}
			parts = append(parts, describeReport(g.report)...)
		})
		return list(parts)
	}, []rule{
		{"desired follows min up", at(12, "1/4/10", "size: {min: 6}"), "6/6/10"},
		{"it follows max down with consent", at(12, "1/4/10", "size: {max: 3, shrinkFrom: 4}"), "1/3/3"},
		{"without consent, max waits and min goes ahead", at(12, "1/4/10", "size: {min: 2, max: 3}"), "2/4/10, ShrinkBlocked"},
		{"an inherited pin removes nothing", at(12, "1/4/10", "size: {desired: 2, pinned: true}", inherited(intent.FieldDesired)), "ShrinkBlocked"},
		{"nor does consent from before a shrink of unknown outcome", at(12, "1/4/10", "size: {desired: 2, shrinkFrom: 4}", func(in *Input) { in.Memory.UnknownShrink = in.Now }), "ShrinkBlocked"},
		{"nothing is rounded to fit", at(12, "1/4/10", "size: {min: 11}"), "BoundsConflict"},
		{"max stays above maxUnavailable", at(12, "0/1/10", "size: {max: 2}", func(in *Input) { in.Nodegroup.MaxUnavailable = 3 }), "BoundsConflict"},
		{"a floor stands in for a min that does not fit", at(19, "1/4/12", sale+"size: {min: 13}"), "6/6/12, BoundsConflict"},
		{"a wake-up stops at max", at(31, "0/0/1", nights+"size: {max: 3}", record("2/6/10")), "2/3/3"},
		{"but not at one that nobody chose", at(31, "0/0/1", nights+"size: {max: 3}", record("2/6/10"), inherited(intent.FieldMax)), "2/6/10"},
		{"a saved max waits for the autoscaler", at(31, "0/12/30", nights, record("2/6/10"), func(in *Input) { in.Memory.Saved.LastSet.Max = 30 }), "2/12/30, waits"},
		{
			"growth goes ahead of a max that waits for the base", at(12, "1/2/10", "size: {min: 3, max: 3}", func(in *Input) { in.ASG.Distribution = &fleet.Distribution{Base: 5} }),
			"3/3/10, 3/3/3 waits for apply to lower the on-demand base, waits",
		},
		{"a contest holds only the put-back", at(12, "1/4/10", "size: {min: 2, max: 20}", inPlace(intent.FieldMin, "2"), contested), "1/4/20, 2/4/20 contested"},
		{"a Capacity Block stays at zero", at(12, "0/0/4", "size: {min: 2}", inPlace(intent.FieldMin, "2"), func(in *Input) { in.Nodegroup.CapacityBlock = true }), "BoundsConflict"},
		{"a self-managed group stays at 0/0/0", at(12, "0/0/0", "size: {max: 10}", selfManaged, inPlace(intent.FieldMax, "10")), "BoundsConflict"},
		{"until a later edit", at(12, "0/0/0", "size: {max: 10}", selfManaged, inPlace(intent.FieldMax, "10"), func(in *Input) { in.Memory.StoppedAt = monday(11) }), "0/0/10"},
	})
}

func TestAdvance(t *testing.T) {
	check(t, func(in Input) string {
		d := Decide(in)
		memory, parts := d.Memory, []string(nil)
		for _, r := range d.Resizes {
			if r.Hold.Holds() {
				parts = append(parts, r.Hold.Text)
				continue
			}
			parts = append(parts, strings.TrimSpace(r.After.String()+" "+string(r.Edge)))
			memory = memory.Sending(r.Move, true).Resized(r.Move, in.Now, false)
		}
		return fmt.Sprintf("%s; saved %s; %d requests; %d spent", list(parts), describeSaved(memory.Saved), len(memory.Requests), len(memory.Spent))
	}, []rule{
		{"sleep saves all three sizes", at(20, "2/6/10", nights), "0/0/1 sleep; saved asleep 2/6/10; 0 requests; 0 spent"},
		{"a window saves desired, and the bounds that it moves", at(18, "1/2/10", evening), "3/3/10 window; saved in a window 1/2/-; 1 requests; 0 spent"},
		{"a second stretch keeps what the first saved", at(44, "0/1/5", nights, record("2/6/10")), "0/0/1 sleep; saved asleep 2/6/10; 0 requests; 0 spent"},
		{"and raises it to what someone has added", at(44, "0/8/9", nights, record("2/6/10")), "0/0/1 sleep; saved asleep 2/8/10; 0 requests; 0 spent"},
		{"waking spends the tag, and keeps the bounds until they are seen", at(31, "0/0/1", nights, record("2/6/10")), "2/6/10 back; saved bounds owed 2/-/10; 0 requests; 1 spent"},
		{"a higher bound from a document takes the saved one's place", at(31, "0/0/1", nights+"size: {min: 12}", record("2/6/10")), "12/12/12 back; saved bounds owed 12/-/12; 0 requests; 1 spent"},
		{"a group that has all back has no saved sizes", at(31, "2/6/10", nights, record("2/6/10")), "nothing; saved none; 0 requests; 1 spent"},
		{"a request is remembered", at(12, "1/4/10", "size: {desired: 6}"), "1/6/10; saved none; 1 requests; 0 spent"},
		{"a wake-up past a shrink does not carry it out", at(31, "0/0/1", nights+"size: {desired: 3, shrinkFrom: 4}", record("2/6/10")), "2/6/10 back; saved bounds owed 2/-/10; 0 requests; 1 spent"},
		{"report mode saves nothing", at(20, "2/6/10", "mode: report\n"+nights), "report mode; saved none; 0 requests; 0 spent"},
		{
			"nothing is forgotten while the live sizes are not trusted", at(31, "2/6/10", nights, record("2/6/10"), func(in *Input) { in.Underway.Stale = true }),
			"nothing; saved asleep 2/6/10; 0 requests; 0 spent",
		},
	})
}

func TestAnOlderTagDoesNotWakeAGroupAgainWhileABoundWaits(t *testing.T) {
	in := at(31, "5/7/8", "size: {min: 0, desired: 0, shrinkFrom: any}", record("3/7/7"), tag("3/7/7"))
	in.Memory.Saved.LastSet = in.live()
	in.Memory = Decide(in).Memory
	first := jsonOf(t, Input{Memory: in.Memory})
	in.Now = in.Now.Add(time.Minute)
	if again := jsonOf(t, Input{Memory: Decide(in).Memory}); again != first {
		t.Errorf("a minute later the memory went from\n%s\nto\n%s", first, again)
	}
}

func TestACourseIsTheStepsPlayedForward(t *testing.T) {
	check(t, func(in Input) string {
		c := Foresee(in)
		parts := []string{fmt.Sprint(c.RemovesNow, " now"), fmt.Sprint(c.RemovesLater, " later")}
		if wake := c.NextWake(); wake != nil {
			parts = append(parts, "wakes to "+wake.To.String()+wake.At.Format(" Mon 15:04"))
		}
		return list(parts)
	}, []rule{
		{"by day, sleep removes nodes later", at(12, "2/6/10", nights), "0 now, 6 later, wakes to 2/6/10 Tue 07:00"},
		{"no node is counted twice", at(12, "2/8/10", nights+"size: {desired: 6, shrinkFrom: 8}"), "2 now, 6 later, wakes to 2/6/10 Tue 07:00"},
		{"an update hides nothing", at(23, "2/6/10", nights, func(in *Input) { in.Underway.Update = "it updates" }), "6 now, 0 later, wakes to 2/6/10 Tue 07:00"},
		{"a pause moves the wake-up", at(23, "0/0/1", nights, record("2/6/10"), paused(35)), "0 now, 6 later, wakes to 2/6/10 Tue 11:00"},
		{"an inherited sleep removes none", at(12, "2/6/10", nights, inherited(intent.FieldSleep)), "0 now, 0 later"},
		{"weighted sizes are counted as instances", at(23, "0/8/20", nights, func(in *Input) {
			in.ASG.Unit, in.ASG.Instances = fleet.VCPUs, fleet.Instances{{State: fleet.InService, Weight: 4}, {State: fleet.InService, Weight: 4}}
		}), "2 now, 0 later, wakes to 0/8/20 Tue 07:00"},
	})
}

func TestSizesImportOnlyThePlannersPlainTypes(t *testing.T) {
	pkg, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range pkg.Imports {
		if _, own, found := strings.Cut(path, "/shared/internal/"); found && !slices.Contains([]string{"fleet", "intent", "plan/terms", "plan/timetable"}, own) {
			t.Errorf("sizes imports %s", own)
		}
	}
}
