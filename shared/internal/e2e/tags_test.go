package e2e_test

import (
	"fmt"
	"testing"

	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

func TestTagsStayTextAndOthersTagsAreLeft(t *testing.T) {
	scenario(t, func(w *world) {
		w.add("web", "1/1/5", func(s *awssim.GroupSpec) {
			s.ASGTags = map[string]awssim.Tag{"owner": {Value: "someone"}, "adopted": {Value: "yes", Propagate: true}, "quiet": {Value: "x"}}
		})
		w.intend("web", `tags: {version: 1.30, centre: 0420, empty: "", odd: "a&b=<c> é", adopted: yes, quiet: x, taken: mine}`)
		w.settle("web tag centre=0420 empty= odd=a&b=<c> é quiet=x taken=mine version=1.30")
		w.must(w.UntagASG(operator, cluster, "web", "centre"))
		w.settle("web tag centre=0420")

		w.intend("web", "tags: {version: 1.30}")
		w.must(w.TagASG(operator, cluster, "web", "taken", awssim.Tag{Value: "theirs"}))
		w.settle("web untag adopted=yes centre=0420 empty= odd=a&b=<c> é quiet=x")
		w.intend("web", "note: the field is gone")
		w.settle()
		tags := w.asg("web").Tags
		if tags["owner"].Value != "someone" || tags["taken"].Value != "theirs" || tags["version"] != (awssim.Tag{Value: "1.30", Propagate: true}) {
			w.t.Errorf("the tags are %v", tags)
		}
	})
}

func TestTagsKeepWithinTheLimitsOfACallAndAGroup(t *testing.T) {
	scenario(t, func(w *world) {
		document := func(count int) string {
			text := "tags:\n"
			for i := range count {
				text += fmt.Sprintf("  key%02d: value\n", i)
			}
			return text
		}
		w.add("web", "1/1/5")
		w.intend("web", document(45))
		w.run(settling)
		if writes, tags := len(w.takeWrites()), len(w.asg("web").Tags); writes != 2 || tags != 50 {
			w.t.Fatalf("%d calls left %d tags, want 2 and 50", writes, tags)
		}
		w.intend("web", document(46))
		w.settle()
		w.expectOne(plan.BoundsConflict, "51 tags")
	})
}
