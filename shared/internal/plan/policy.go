package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

// This file alone decides what report mode, a pause, inheritance and an invalid document allow.

var reportMode = Hold{HeldInReportMode, "report mode"}

// source is where a change comes from.
type source struct {
	// doc is nil for a size that is given back after its document has gone.
	doc *intent.Document
	// inherited is the field that doc decides only because another document went away, if any.
	inherited intent.Field
	// doubt is an invalid document that may have been meant to overrule doc.
	doubt *intent.Document
	// disputed means that documents disagree on the windows, one of which might overrule doc.
	disputed bool
	// forNodegroups means that the group is self-managed, and that doc does not say it is meant for such groups.
	forNodegroups bool
	// inPlace is the wanted number, once it has been seen in place.
	inPlace string
}

func (s source) enforced() bool { return s.doc == nil || !s.doc.ReportOnly() }

// restraint says why the source may take nothing away, if so.
func (s source) restraint() (why string, restrained bool) {
	switch {
	case s.doc != nil && s.doc.Invalid():
		return fmt.Sprintf("%s is invalid, and its last valid version takes nothing away", s.doc.ID), true
	case s.forNodegroups:
		return fmt.Sprintf("%s takes no node from a self-managed group without match.kind: self-managed", s.doc.ID), true
	case s.doubt != nil:
		return fmt.Sprintf("%s is invalid, and may have been meant to exempt the group", s.doubt.ID), true
	case s.disputed:
		return "documents disagree on the group's schedules, whose windows lie above sleep", true
	case s.inherited != "":
		return fmt.Sprintf("%s decides %s only because another document went away", s.doc.ID, s.inherited), true
	}
	return "", false
}

func (g group) restraints() (all map[intent.Field]string) {
	for field, from := range g.sources {
		if why, restrained := from.restraint(); restrained {
			put(&all, field, why)
		}
	}
	return all
}

// remedy is the way out of a restraint: edit, unless a valid edit alone would not do.
func (s source) remedy(edit string) string {
	if s.forNodegroups && !s.doc.Invalid() {
		return addKindFix(s.doc)
	}
	return edit
}

// label says where a value comes from, and what limits it.
func (s source) label(value Value) Value {
	why := []string{value.Why}
	if s.inherited == value.Field {
		why = append(why, "inherited")
	}
	if !s.enforced() {
		why = append(why, "report only")
	}
	value.Document, value.Why = s.doc.ID, strings.TrimPrefix(strings.Join(why, ", "), ", ")
	return value
}

func enforced[C anyChange](changes []C) []C {
	return filter(changes, func(c C) bool { return c.asChange().source.enforced() })
}

// permit turns one setting's changes into steps. fit makes the calls for those that may be written.
func permit[C anyChange](g group, memory *Common, changes []C, fit func([]C) result) (out result) {
	var allowed, reported []C
	for _, each := range changes {
		c := each.asChange()
		why, restrained := c.source.restraint()
		switch option := operations[c.op].option; {
		case restrained && c.effect() == Undoes:
			out.note("%s stays %s: %s", c.Name(), c.Shown(c.From), why)
		case !c.source.enforced():
			if !slices.ContainsFunc(reported, func(other C) bool { return c.sameValue(other.asChange().Change) && !other.asChange().met }) {
				reported = append(reported, each)
			}
		case option != nil && !option.on(g.Options):
			out.flagOnce(c.finding(AccessDenied, option.setting,
				fmt.Sprintf("%s is not applied, because the stack's %s option (%s) is off.", c.Field.Top(), option.name, option.setting),
				fmt.Sprintf("Deploy the stack with that option set to true, or take %s out of the document.", c.Field.Top())))
		case restrained && c.effect() == ReplacesNodes && !c.met:
			out.flagOnce(c.finding(ShrinkBlocked, string(c.Document), fmt.Sprintf("Changing %s replaces nodes, and %s.", c.Field, why),
				c.source.remedy(fmt.Sprintf("Set %s by a valid edit: in a document of higher rank, or to another value.", c.Field))))
		default:
			allowed = append(allowed, each) // Whether nodes may be removed is known only after fitting: see mayShrink.
		}
	}

	fitted := fit(allowed)
	if hold := memory.contestHold(fitted.steps, g.Now); hold.Reason != NotHeld {
		rest := fit(filter(allowed, func(c C) bool { return !c.asChange().putBack || c.asChange().urgent })).steps
		fitted.steps = append(rest, holdBeyond(fitted.steps, rest, hold)...)
	}
	out.add(fitted)
	out.steps = append(out.steps, holdBeyond(batch(reported).steps, nil, reportMode)...)
	return out
}

// holdBeyond holds whatever the wanted steps change and the made ones do not.
func holdBeyond(wanted, made []Step, hold Hold) (held []Step) {
	for _, step := range wanted {
		step.Changes = filter(step.Changes, func(c Change) bool {
			return !slices.ContainsFunc(made, func(s Step) bool { return slices.Contains(s.Changes, c) })
		})
		step.PutBack = hold.Reason == HeldByContest || (step.PutBack && hold.Reason != HeldInReportMode)
		if step.Hold = hold; len(step.Changes) > 0 {
			held = append(held, step)
		}
	}
	return held
}

func (c Change) sameValue(other Change) bool { return c.Field == other.Field && c.Key == other.Key }

func (c Change) finding(reason Reason, cause, message, fix string) Finding {
	return Finding{Reason: reason, Field: c.Field.Top(), Document: c.Document, Cause: cause, Wanted: c.To, Live: c.From, Message: message, Fix: fix}
}

// hold says why a step is not made now, whatever setting it is for. memory is that of the function that makes it.
func (g group) hold(step Step, memory *Common) Hold {
	if step.Hold.Reason == HeldInReportMode {
		return step.Hold
	}
	if hold := g.holdAt(g.Now, source{}); hold.Reason != NotHeld {
		return hold
	}
	if g.upgrading || (step.Effect() == ReplacesNodes && g.resizing) {
		return Hold{HeldWaiting, "waits while " + g.busy()}
	}
	if retry := memory.retryAt(step); g.Now.Before(retry) {
		return Hold{HeldAfterFailure, "failed; next try at " + clockTime(retry)}
	}
	return step.Hold
}

// holdAt says what people have set that would hold a change from the source, at a time that is now or later.
func (g group) holdAt(at time.Time, from source) Hold {
	switch {
	case g.Options.ReportOnly, !from.enforced():
		return reportMode
	case g.paused() && g.intent.Pause.Spec.PauseUntil.After(at):
		return Hold{HeldByPause, "paused by " + string(g.intent.Pause.ID)}
	}
	return Hold{}
}

func (g group) paused() bool { return g.intent.Pause != nil }

// remembers reports whether a function's new memory is stored. A stack in report mode adopts nothing and counts no
// request as carried out: it only follows up what was begun before.
func (g group) remembers(storedAtRest, deleted bool) bool {
	return !g.Options.ReportOnly || !storedAtRest || deleted
}
