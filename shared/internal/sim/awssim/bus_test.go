package awssim_test

import (
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

func TestIntentEditsGoThroughTheRules(t *testing.T) {
	a := newAccount(t, awssim.Options{Prefix: "/team", Readings: awssim.Readings{EventDelay: time.Minute}})
	check(t, a.PutParameter("operator", "/team-old/prod/web", "{}"))
	check(t, a.PutParameter("operator", "/team/_all/default", "{}"))
	equal(t, a.routes(), nil)
	a.Advance(time.Minute)
	equal(t, a.routes(), []string{"IntentChanged>apply", "IntentChanged>enforce", "FleetIntentChanged>drift"})
	equal(t, a.routes(), nil)
}

func TestARefusedCallIsRecordedButNotRouted(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	equal(t, code(a.resize(maxOf(1), "one")), "InvalidParameterException")
	record := a.lastRecord()
	equal(t, record.EventName+" "+record.ErrorCode, "UpdateNodegroupConfig InvalidParameterException")
	equal(t, record.UserIdentity.ARN, "arn:aws:sts::111122223333:assumed-role/ngkeeper-apply/ngkeeper-apply")
	equal(t, strings.Contains(record.UserAgent, "app/tester"), true)
	equal(t, a.routes(), nil)

	a.EnableTrail(false)
	must(a.resize(maxOf(5), "two"))
	equal(t, len(a.Events()), 1)
}

func TestPutEventsFailsEntryByEntry(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	entry := func(detailType, detail, bus string) types.PutEventsRequestEntry {
		return types.PutEventsRequestEntry{Source: new("ngkeeper"), DetailType: &detailType, Detail: &detail, EventBusName: &bus, Time: new(a.Now())}
	}
	a.once(awssim.Fault{FailEntries: []int{0}})
	result := must(a.bus.PutEvents(t.Context(), &eventbridge.PutEventsInput{Entries: []types.PutEventsRequestEntry{
		entry("Repair Requested", `{"function":"apply"}`, "default"),
		entry("Repair Requested", `{"function":"enforce"}`, "default"),
		entry("Notification", `{"text":"<a>\n\u001b 😀","list":[]}`, "default"),
		entry("Notification", `not JSON`, "default"),
		entry("Notification", `{}`, "missing"),
	}}))
	equal(t, result.FailedEntryCount, 2)
	equal(t, a.routes(), []string{"EnforceRequested>enforce", "Notify>topic"})
	equal(t, len(a.Published()), 2)
	equal(t, code(a.bus.PutEvents(t.Context(), &eventbridge.PutEventsInput{Entries: make([]types.PutEventsRequestEntry, 11)})), "ValidationException")
}

func TestRulesAndTableLastAsLongAsTheStack(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	rules := func() []types.Rule {
		return must(a.bus.ListRules(t.Context(), &eventbridge.ListRulesInput{NamePrefix: new("ngkeeper-Intent")})).Rules
	}
	check(t, a.EnableRule("IntentChanged", false))
	equal(t, rules()[0].State, "DISABLED")
	equal(t, len(must(a.bus.ListTargetsByRule(t.Context(), &eventbridge.ListTargetsByRuleInput{Rule: rules()[0].Name})).Targets), 2)
	check(t, a.PutParameter("operator", "/ngkeeper/intent/prod/web", "{}"))
	equal(t, a.routes(), nil)
	equal(t, strings.Contains(string(a.ScheduledEvent()), `"detail-type":"Scheduled Event"`), true)

	a.RemoveStack()
	check(t, a.Suspend("operator", "prod", "web", "Launch"))
	equal(t, a.routes(), nil)
	equal(t, len(rules()), 0)
	equal(t, a.putItem("s", 1), "ResourceNotFoundException")
	a.DeployStack()
	equal(t, a.putItem("s", 1), "")
}
