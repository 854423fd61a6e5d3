package main

import (
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/soak/model"
)

// inherit leaves prod/web at 1/6/10, under a default that it has only because its own document was deleted.
func (s script) inherit(own, beneath model.Document) {
	must(s.AddGroup(web(6, 10)))
	beneath.Match = everything
	s.put("prod/web", own)
	s.put("prod/default", beneath)
	s.minutes(2)
	s.delete("prod/web")
	s.minutes(3)
}

func pin(nodes int) model.Document {
	return model.Document{Size: model.Size{Desired: new(nodes), Pinned: true}}
}

// staysWhole has the judge check a night and a morning, and wants no node gone.
func (s script) staysWhole() {
	s.t.Helper()
	s.minutes(2)
	s.until(22)
	s.end()
	s.wantSizes("1/6/10")
}

func TestAHoldOutlivesTheTable(t *testing.T) {
	for _, docs := range [][2]model.Document{{pin(6), pin(2)}, {{Sleep: &model.Sleep{Never: true}}, {Sleep: nights}}} {
		s := newScript(t)
		s.inherit(docs[0], docs[1])
		s.loseTable()
		s.staysWhole()
	}
}

func TestAHoldOutlivesARestoredTableAndAnEditOfAnotherField(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(6, 10)))
	beneath := model.Document{Match: everything, Sleep: nights}
	s.put("prod/default", beneath)
	s.minutes(2)
	restore := s.backUp()
	s.put("prod/web", model.Document{Sleep: &model.Sleep{Never: true}})
	s.minutes(2)
	s.delete("prod/web")
	s.minutes(3)
	restore()
	beneath.Note = "reviewed"
	s.put("prod/default", beneath)
	s.staysWhole()
}

func TestAnEditReleasesAHoldThoughItIsTakenBackBeforeTheTagGoes(t *testing.T) {
	s := newScript(t)
	s.inherit(pin(6), pin(2))
	s.denyTagRemoval()
	for _, nodes := range []int{6, 2} {
		edited := pin(nodes)
		edited.Match = everything
		s.put("prod/default", edited)
		s.minutes(3)
	}
	s.wantSizes("1/2/10")
}

func TestAHoldPassesToAReplacement(t *testing.T) {
	s := newScript(t)
	s.inherit(pin(6), pin(2))
	s.replaceWeb(s.web().Sizes)
	s.loseTable()
	s.staysWhole()
}

func TestAPinThatAContestStoppedStaysStoppedWithoutTheTable(t *testing.T) {
	s := newScript(t)
	must(s.AddGroup(web(2, 10)))
	s.put("prod/web", pin(2))
	for range 4 {
		s.minutes(3)
		must(s.Autoscale("prod", "web", 6))
	}
	s.minutes(3)
	s.loseTable()
	s.staysWhole()
}

func TestAnExemptionFromTheSameApplyArrivesInTime(t *testing.T) {
	for _, exempt := range []func(script){
		func(s script) { s.put("_all/web", model.Document{Sleep: &model.Sleep{Never: true}}) },
		func(s script) {
			s.saveMistaken("prod/databases", `{"match":{"nodegroup":"web*"},"sleep":false}`, &model.Document{Match: matches["prod/glob"], Sleep: &model.Sleep{Never: true}})
		},
	} {
		s := newScript(t)
		must(s.AddGroup(web(6, 10)))
		s.Advance(10 * time.Hour)
		s.put("prod/default", model.Document{Match: everything, Sleep: nights})
		s.minutes(1)
		exempt(s)
		s.staysWhole()
	}
}
