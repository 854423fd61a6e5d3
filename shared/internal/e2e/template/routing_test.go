package template_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"quamina.net/go/quamina"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/template"
)

const samples = "../../../../events/samples/"

// route returns the targets that get an event. A target that two rules deliver it to is listed twice.
func route(stack *template.Stack, event string) string {
	var targets []string
	for _, rule := range stack.Rules {
		matcher := must(quamina.New())
		if rule.Pattern != nil {
			if err := matcher.AddPattern(rule.Name, string(rule.Pattern)); err != nil {
				panic(err)
			}
		}
		fired := rule.Schedule != "" && strings.Contains(event, arn("events", "rule/ngkeeper-"+rule.Name)+`"`)
		if fired || len(must(matcher.MatchesForEvent([]byte(event)))) > 0 {
			targets = append(targets, rule.Targets...)
		}
	}
	slices.Sort(targets)
	return strings.Join(targets, " ")
}

func TestTheTemplatesRulesRouteEachSample(t *testing.T) {
	routes := map[string][]string{
		"apply enforce": {
			"eks-create-nodegroup", "eks-update-nodegroup-config", "eks-tag-nodegroup", "eks-untag-nodegroup", "eks-tag-cluster",
			"asg-create-by-eks", "asg-create-self-managed", "asg-update", "asg-update-by-eks", "ssm-create", "ssm-update", "ssm-delete",
		},
		"apply":               {"asg-suspend-by-eks", "asg-suspend-by-ngkeeper", "asg-resume", "asg-tag", "asg-untag", "ngkeeper-repair-apply"},
		"enforce":             {"ngkeeper-repair-enforce"},
		"drift":               {"schedule"},
		"apply drift enforce": {"ssm-update-all"},
		"topic":               {"ngkeeper-notification"},
		"": {
			"eks-refused", "asg-refused", "asg-set-desired-capacity", "asg-instance-launched", "ssm-label", "ssm-neighbouring-prefix",
			"ngkeeper-change-applied", "ngkeeper-drift-detected", "ngkeeper-drift-resolved",
		},
	}
	for _, prefix := range []string{"/ngkeeper/intent", "/platform/k8s.nodes"} {
		stack := template.Load(t, deployment(parameters{"Prefix": prefix}))
		unrouted := len(must(filepath.Glob(samples + "*.json")))
		for want, names := range routes {
			for _, name := range names {
				unrouted--
				event := strings.ReplaceAll(string(must(os.ReadFile(samples+name+".json"))), "/ngkeeper/intent", prefix)
				if got := route(stack, event); got != want {
					t.Errorf("under %s, %s goes to %q, want %q", prefix, name, got, want)
				}
			}
		}
		if unrouted != 0 {
			t.Errorf("%d samples have no expected route", unrouted)
		}
	}
}

func TestAnotherPrefixLeavesTheDefaultOneUnwatched(t *testing.T) {
	stack := template.Load(t, deployment(parameters{"Prefix": "/platform/nodes"}))
	if got := route(stack, string(must(os.ReadFile(samples+"ssm-update-all.json")))); got != "" {
		t.Errorf("the edit goes to %q", got)
	}
}

func TestANotificationBecomesLinesThatAPersonCanRead(t *testing.T) {
	var event struct {
		Account, Region string
		Detail          map[string]any
	}
	if err := json.Unmarshal(must(os.ReadFile(samples+"ngkeeper-notification.json")), &event); err != nil {
		t.Fatal(err)
	}
	values := map[string]string{"$.account": event.Account, "$.region": event.Region}
	for field, value := range event.Detail {
		values["$.detail."+field], _ = value.(string)
	}
	transformer := must(template.Properties[struct {
		Targets []struct {
			InputTransformer struct {
				InputPathsMap map[string]string
				InputTemplate string
			}
		}
	}](template.Load(t, deployment(nil)), "AWS::Events::Rule"))["RuleNotify"].Targets[0].InputTransformer
	got := transformer.InputTemplate
	for name, path := range transformer.InputPathsMap {
		got = strings.ReplaceAll(got, "<"+name+">", values[path])
	}
	const want = `"ShrinkBlocked: prod/batch, owned by data"
"Where: prod/batch"
"What:  size.max of 20 would remove 10 nodes, and no shrinkFrom consents to that."
"Since: 2026-03-02T09:15:00Z"
"To do: To remove 10 nodes, run ngkeeper drain prod/batch --to 20, which keeps to pod disruption budgets. Or set size.shrinkFrom to 30 or more in prod/batch."
"From ngkeeper in account 123456789012, us-east-1."`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if !strings.Contains(string(must(os.ReadFile("../../../../docs/deploy.md"))), got) {
		t.Error("docs/deploy.md shows another message")
	}
}
