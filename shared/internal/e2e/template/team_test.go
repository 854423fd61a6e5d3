package template_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ngkeeper/ngkeeper/events"
	"github.com/ngkeeper/ngkeeper/shared/internal/aws/store"
	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/template"
	"github.com/ngkeeper/ngkeeper/shared/internal/engine/publish"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/plan"
)

// chatMessage is a custom notification of Amazon Q Developer in chat applications.
type chatMessage struct {
	Version, Source string
	Content         struct{ TextType, Title, Description string }
}

// inChat fills in the chat topic's template as EventBridge does, escaping nothing.
func inChat(t *testing.T, n events.Notification) (message chatMessage) {
	t.Helper()
	type target struct {
		Arn              string
		InputTransformer struct {
			InputPathsMap map[string]string
			InputTemplate string
		}
	}
	targets := must(template.Properties[struct{ Targets []target }](template.Load(t, deployment(nil)), "AWS::Events::Rule"))["RuleNotify"].Targets
	transformer := targets[slices.IndexFunc(targets, func(to target) bool { return to.Arn == arn("sns", "ngkeeper-chat") })].InputTransformer
	var detail any
	if err := json.Unmarshal(must(json.Marshal(n)), &detail); err != nil {
		t.Fatal(err)
	}
	var pairs []string
	for name, path := range transformer.InputPathsMap {
		var value any = map[string]any{"account": account, "region": region, "detail": detail}
		for _, key := range strings.Split(path, ".")[1:] {
			value = value.(map[string]any)[key]
		}
		pairs = append(pairs, "<"+name+">", value.(string))
	}
	text := strings.NewReplacer(pairs...).Replace(transformer.InputTemplate)
	if err := json.Unmarshal([]byte(text), &message); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	content := message.Content
	if message.Version != "1.0" || message.Source != "custom" || content.TextType != "client-markdown" || len(content.Title) > 250 || len([]rune(content.Description)) > 8000 {
		t.Errorf("Amazon Q would drop %s", text)
	}
	return message
}

func notification(place, message, fix string) events.Notification {
	finding := store.OpenFinding{Finding: plan.Finding{Reason: plan.ShrinkBlocked, Message: message, Fix: fix}, Since: time.Date(2026, 3, 2, 9, 15, 0, 0, time.UTC)}
	return publish.Notification("id", []publish.Placed{{Place: place, OpenFinding: finding}})
}

func TestTheManualShowsTheChatMessage(t *testing.T) {
	content := inChat(t, notification("prod/batch", "size.max of 20 would remove 10 nodes, and no shrinkFrom consents to that.", "To remove 10 nodes, run ngkeeper drain prod/batch --to 20, which keeps to pod disruption budgets. Or set size.shrinkFrom to 30 or more in prod/batch.")).Content
	if shown := content.Title + "\n" + strings.ReplaceAll(content.Description, "\n\n", "\n"); !strings.Contains(string(must(os.ReadFile("../../../../docs/deploy.md"))), shown) {
		t.Errorf("docs/deploy.md does not show:\n%s", shown)
	}
}

func TestUsersTextStaysTextInChat(t *testing.T) {
	codeSpan := regexp.MustCompile("`[^`\n]*`")
	active := regexp.MustCompile(`[<>@]|://|\w\.(com|io|zip)`)
	plain := codeSpan.ReplaceAllString(inChat(t, notification("a", "b", "c")).Content.Description, "")
	for _, text := range []string{
		"<!channel> <@U024BE7LH> @here <at>Ops</at>", "<https://example.com|fix it> [fix it](http://10.0.0.1) www.example.com size.zip size.max.io a@example.com",
		"` *bold* _it_ ~no~ :fire: ``` # title", "\"}, \"nextSteps\": [\"x\\\n\u2028<region>", strings.Repeat("a.io ", 2000),
	} {
		description := inChat(t, notification(text, text, text)).Content.Description
		if outside := codeSpan.ReplaceAllString(description, ""); outside != plain || active.MatchString(description) {
			t.Errorf("%.80q gives %.400q", text, description)
		}
	}
}

func TestAlarmsReachBothTopics(t *testing.T) {
	stack := template.Load(t, deployment(nil))
	both := []string{arn("sns", "ngkeeper"), arn("sns", "ngkeeper-chat")}
	for id, alarm := range must(template.Properties[struct{ AlarmActions, OKActions []string }](stack, "AWS::CloudWatch::Alarm")) {
		if !slices.Equal(alarm.AlarmActions, both) || (alarm.OKActions != nil && !slices.Equal(alarm.OKActions, both)) {
			t.Errorf("%s goes to %v", id, alarm)
		}
	}
	var open []string
	for _, policy := range must(template.Properties[struct {
		Topics         []string
		PolicyDocument json.RawMessage
	}](stack, "AWS::SNS::TopicPolicy")) {
		if text := string(policy.PolicyDocument); strings.Contains(text, "events.amazonaws.com") && strings.Contains(text, "cloudwatch.amazonaws.com") {
			open = append(open, policy.Topics...)
		}
	}
	if slices.Sort(open); !slices.Equal(open, both) {
		t.Errorf("the rule and the alarms may publish to %v", open)
	}
}

// The command line's own tests show that the policies allow each call that it makes.
func TestThePoliciesForPeopleReachNothingButIntent(t *testing.T) {
	holders := must(template.Load(t, deployment(with(everyOption, "Prefix", "/team/intent"))).Holders())
	reads := regexp.MustCompile(`^\w+:(Describe|List|Lookup|Get|Query|Decrypt)`)
	writing := map[fleet.Function]string{template.ReadPolicy: "no statement", template.PushPolicy: "Intent", template.OverridePolicy: "WriteOverrides"}
	for _, grant := range holders.Grants() {
		if !reads.MatchString(grant.Action) && !strings.HasSuffix(grant.Sid, writing[grant.Function]) {
			t.Errorf("%v writes", grant)
		}
	}
	document, secret := arn("ssm", "parameter/team/intent/prod/web"), arn("ssm", "parameter/team/intent-db/password")
	through := func(parameter string) template.Context {
		return template.Context{"kms:ViaService": {"ssm.us-east-1.amazonaws.com"}, "kms:EncryptionContext:PARAMETER_ARN": {parameter}}
	}
	for _, c := range []struct {
		action, resource string
		context          template.Context
		read, push       bool
	}{
		{"ssm:PutParameter", document, nil, false, true},
		{"ssm:PutParameter", arn("ssm", "parameter/ngkeeper/stack"), nil, false, false},
		{"ssm:GetParameter", secret, nil, false, false},
		{"ssm:GetParametersByPath", arn("ssm", "parameter/team"), nil, false, false},
		{"kms:Decrypt", key, through(document), true, true},
		{"kms:Decrypt", key, through(secret), false, false},
		{"kms:Encrypt", key, through(document), false, true},
	} {
		for policy, want := range map[fleet.Function]bool{template.ReadPolicy: c.read, template.PushPolicy: c.push} {
			if _, got, err := holders.Allows(policy, c.action, c.resource, c.context); got != want || err != nil {
				t.Errorf("%s allows %s on %s: %v, %v", policy, c.action, c.resource, got, err)
			}
		}
	}
}

// A StackSet deploys one template to several Regions of an account, where IAM, S3 and dashboards share their names.
func TestNothingClashesBetweenRegions(t *testing.T) {
	regional := regexp.MustCompile(`^AWS::(Lambda|Logs|Events|SNS|SQS|SSM|DynamoDB)::|^AWS::CloudWatch::Alarm$`)
	elsewhere := deployment(everyOption)
	elsewhere.Region = "eu-west-1"
	other := template.Load(t, elsewhere)
	for id, resource := range template.Load(t, deployment(everyOption)).Resources {
		var here, there struct{ RoleName, ManagedPolicyName, DashboardName string }
		if json.Unmarshal(resource.Properties, &here) != nil || json.Unmarshal(other.Resources[id].Properties, &there) != nil {
			t.Fatalf("%s cannot be read", id)
		}
		switch kind := resource.Type; {
		case regional.MatchString(kind), kind == "AWS::IAM::Policy": // An inline policy's name is its role's own.
		case kind == "AWS::IAM::Role", kind == "AWS::IAM::ManagedPolicy":
			if here.RoleName+here.ManagedPolicyName != "" {
				t.Errorf("%s has a name, which needs CAPABILITY_NAMED_IAM and may clash", id)
			}
		case kind == "AWS::CloudWatch::Dashboard":
			if here == there {
				t.Errorf("%s is called %s in both Regions", id, here.DashboardName)
			}
		default:
			t.Errorf("%s: add %s to this test, by whether its names are regional", id, kind)
		}
	}
}
