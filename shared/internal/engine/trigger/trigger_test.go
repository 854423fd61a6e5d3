package trigger_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ngkeeper/ngkeeper/shared/internal/engine/trigger"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

const (
	prefix    = "/ngkeeper/intent"
	batchASG  = "eks-batch-5cc9d1f2-7a40-8e3b-61d7-0f2a9b4c8e15"
	webASG    = "eks-web-9ec9d1f2-7b11-42c6-a3d0-6e8f1b27c594"
	terraform = "arn:aws:sts::123456789012:assumed-role/deploy/terraform"
	admin     = "arn:aws:sts::123456789012:assumed-role/admin/console"
	unrelated = "it is not an event that ngkeeper acts on"
	noGroup   = "the call names no managed nodegroup"
)

var batch = []fleet.Key{{Cluster: "prod", Name: "batch"}}

// samples returns the content of each sample by its name.
func samples(t testing.TB) map[string]string {
	paths, err := filepath.Glob("../../../../events/samples/*.json")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	all := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all[strings.TrimSuffix(filepath.Base(path), ".json")] = string(content)
	}
	return all
}

func expect(t *testing.T, payload, prefix string, want trigger.Trigger) {
	t.Helper()
	got, err := trigger.Parse([]byte(payload), prefix)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEachSampleSaysWhereToLook(t *testing.T) {
	asg := []string{batchASG}
	want := map[string]trigger.Trigger{
		"eks-create-nodegroup":        {Name: "CreateNodegroup", CloudTrail: true, Nodegroups: batch},
		"eks-update-nodegroup-config": {Name: "UpdateNodegroupConfig", CloudTrail: true, Nodegroups: batch, Caller: terraform},
		"eks-tag-nodegroup":           {Name: "TagResource", CloudTrail: true, Nodegroups: batch},
		"eks-untag-nodegroup":         {Name: "UntagResource", CloudTrail: true, Nodegroups: batch},
		"eks-tag-cluster":             {Name: "TagResource", CloudTrail: true, Ignored: noGroup},
		"eks-refused":                 {Name: "UpdateNodegroupConfig", CloudTrail: true, Ignored: "the call was refused"},

		"asg-create-by-eks":        {Name: "CreateAutoScalingGroup", CloudTrail: true, Nodegroups: batch},
		"asg-create-self-managed":  {Name: "CreateAutoScalingGroup", CloudTrail: true, Ignored: noGroup},
		"asg-update":               {Name: "UpdateAutoScalingGroup", CloudTrail: true, ASGs: asg, Caller: admin},
		"asg-update-by-eks":        {Name: "UpdateAutoScalingGroup", CloudTrail: true, ASGs: asg, Echo: true},
		"asg-suspend-by-eks":       {Name: "SuspendProcesses", CloudTrail: true, ASGs: asg, Caller: "eks-nodegroup.amazonaws.com"},
		"asg-suspend-by-ngkeeper":  {Name: "SuspendProcesses", CloudTrail: true, Ignored: "the call was ngkeeper's own"},
		"asg-resume":               {Name: "ResumeProcesses", CloudTrail: true, ASGs: asg, Caller: admin},
		"asg-tag":                  {Name: "CreateOrUpdateTags", CloudTrail: true, ASGs: []string{batchASG, webASG}, Caller: admin},
		"asg-untag":                {Name: "DeleteTags", CloudTrail: true, ASGs: asg, Caller: admin},
		"asg-refused":              {Name: "ResumeProcesses", CloudTrail: true, Ignored: "the call was refused"},
		"asg-set-desired-capacity": {Name: "SetDesiredCapacity", CloudTrail: true, Ignored: unrelated},
		"asg-instance-launched":    {Name: "EC2 Instance Launch Successful", Ignored: unrelated},

		"ssm-create":              {Name: "Create /ngkeeper/intent/prod/batch", Cluster: "prod"},
		"ssm-update":              {Name: "Update /ngkeeper/intent/prod/batch", Cluster: "prod"},
		"ssm-delete":              {Name: "Delete /ngkeeper/intent/prod/batch", Cluster: "prod"},
		"ssm-update-all":          {Name: "Update /ngkeeper/intent/_all/default", Sweep: true},
		"ssm-label":               {Name: "LabelParameterVersion /ngkeeper/intent/prod/batch", Ignored: "the operation does not change the parameter's value"},
		"ssm-neighbouring-prefix": {Name: "Update /ngkeeper/intent-old/prod/batch", Ignored: "the parameter is outside the intent prefix"},
		"schedule":                {Name: "Scheduled Event", Sweep: true},

		"ngkeeper-repair-apply":   {Name: "Repair Requested", Function: fleet.Apply, Nodegroups: []fleet.Key{batch[0], {Cluster: "dev", Name: "web"}}},
		"ngkeeper-repair-enforce": {Name: "Repair Requested", Function: fleet.Enforce, Nodegroups: batch},
		"ngkeeper-change-applied": {Name: "Change Applied", Ignored: unrelated},
		"ngkeeper-drift-detected": {Name: "Drift Detected", Ignored: unrelated},
		"ngkeeper-drift-resolved": {Name: "Drift Resolved", Ignored: unrelated},
		"ngkeeper-notification":   {Name: "Notification", Ignored: unrelated},
	}
	all := samples(t)
	if len(all) != len(want) {
		t.Errorf("%d samples, but %d expectations", len(all), len(want))
	}
	for name, payload := range all {
		t.Run(name, func(t *testing.T) { expect(t, payload, prefix, want[name]) })
	}
}

func TestVariantsOfTheSamples(t *testing.T) {
	const unreadable = "its detail does not have the expected form"
	const misplaced = "the parameter is not at <prefix>/<cluster>/<name>"
	all := samples(t)
	for _, c := range []struct {
		name, sample, old, new string
		want                   trigger.Trigger
	}{
		{"the cluster may be logged as clusterName", "eks-create-nodegroup", `"name"`, `"clusterName"`,
			trigger.Trigger{Name: "CreateNodegroup", CloudTrail: true, Nodegroups: batch}},
		{"request parameters may be absent", "eks-create-nodegroup", `"requestParameters"`, `"other"`,
			trigger.Trigger{Name: "CreateNodegroup", CloudTrail: true, Ignored: unreadable}},
		{"a name that EKS would refuse is dropped", "eks-create-nodegroup", `"batch"`, `"a/b"`,
			trigger.Trigger{Name: "CreateNodegroup", CloudTrail: true, Ignored: noGroup}},
		{"an add-on's ARN is no nodegroup's", "eks-untag-nodegroup", ":nodegroup/", ":addon/",
			trigger.Trigger{Name: "UntagResource", CloudTrail: true, Ignored: noGroup}},
		{"another service's TagResource is unrelated", "eks-untag-nodegroup", `"aws.eks"`, `"aws.ecs"`,
			trigger.Trigger{Name: "UntagResource", CloudTrail: true, Ignored: unrelated}},
		{"one eks tag is not enough", "asg-create-by-eks", "eks:nodegroup-name", "Name",
			trigger.Trigger{Name: "CreateAutoScalingGroup", CloudTrail: true, Ignored: noGroup}},
		{"the CLI is someone else", "asg-resume", "md/command#autoscaling", "app/ngkeeper-cli",
			trigger.Trigger{Name: "ResumeProcesses", CloudTrail: true, ASGs: []string{batchASG}, Caller: admin}},
		{"a service with no ARN is named", "asg-resume", `"arn": "` + admin, `"invokedBy": "ssm.amazonaws.com`,
			trigger.Trigger{Name: "ResumeProcesses", CloudTrail: true, ASGs: []string{batchASG}, Caller: "ssm.amazonaws.com"}},
		{"one bad group does not hide the others", "asg-tag", webASG, `a\nb`,
			trigger.Trigger{Name: "CreateOrUpdateTags", CloudTrail: true, ASGs: []string{batchASG}, Caller: admin}},
		{"a parameter with no cluster", "ssm-update", "/prod/batch", "/batch",
			trigger.Trigger{Name: "Update /ngkeeper/intent/batch", Ignored: misplaced}},
		{"a lookalike of _all", "ssm-update-all", "_all", "_all2",
			trigger.Trigger{Name: "Update /ngkeeper/intent/_all2/default", Ignored: misplaced}},
		{"control characters are escaped", "ssm-update", "/batch", `/a\nb`,
			trigger.Trigger{Name: `Update /ngkeeper/intent/prod/a\nb`, Cluster: "prod"}},
		{"a repeated nodegroup counts once", "ngkeeper-repair-enforce", `"nodegroups": [`, `"nodegroups": [{"cluster": "prod", "nodegroup": "batch"},`,
			trigger.Trigger{Name: "Repair Requested", Function: fleet.Enforce, Nodegroups: batch}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if !strings.Contains(all[c.sample], c.old) {
				t.Fatalf("%s does not hold %s", c.sample, c.old)
			}
			expect(t, strings.ReplaceAll(all[c.sample], c.old, c.new), prefix, c.want)
		})
	}
}

func TestThePrefixIsASetting(t *testing.T) {
	for _, prefix := range []string{"/ngkeeper/intent-old", "/ngkeeper/intent-old/"} {
		expect(t, samples(t)["ssm-neighbouring-prefix"], prefix, trigger.Trigger{Name: "Update /ngkeeper/intent-old/prod/batch", Cluster: "prod"})
	}
}

func TestAnEmptyObjectStartsASweep(t *testing.T) {
	expect(t, " { }\r\n", prefix, trigger.Trigger{Name: "Test invocation", Sweep: true})
}

func TestErrorsNameWhatIsWrong(t *testing.T) {
	const repair = `{"source": "ngkeeper", "detail-type": "Repair Requested", "detail": `
	for payload, want := range map[string]string{
		``:                                  "not a JSON object",
		`null`:                              "not a JSON object",
		`[]`:                                "not a JSON object",
		`{"key1": "value1"}`:                "{} to start a sweep",
		`{"source": 1, "detail-type": "x"}`: `lacks the strings "source"`,
		repair + `"apply"}`:                 "detail must look like",
		repair + `{"function": "drift"}}`:   `detail.function is "drift"`,
		repair + `{"function": "apply"}}`:   "detail.nodegroups is empty",
		repair + `{"function": "apply", "nodegroups": [{"cluster": "prod"}]}}`: `detail.nodegroups[0] is "prod/"`,
	} {
		if _, err := trigger.Parse([]byte(payload), prefix); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", payload, err, want)
		}
	}
}

func TestARepairRequestsCountsAreKeptWithinItsList(t *testing.T) {
	const list = `[{"cluster": "prod", "nodegroup": "a"}, {"cluster": "prod", "nodegroup": "b"}, {"cluster": "prod", "nodegroup": "a"}]`
	for counts, want := range map[string][2]int{
		`"urgent": 1, "deferred": 1`: {1, 1}, `"urgent": 3, "deferred": 1`: {2, 0}, `"urgent": -1, "deferred": 9`: {0, 2},
	} {
		event := `{"source": "ngkeeper", "detail-type": "Repair Requested", "detail": {"function": "apply", "nodegroups": ` + list + `, ` + counts + `}}`
		if got, err := trigger.Parse([]byte(event), "/intent"); err != nil || [2]int{got.Urgent, got.Deferred} != want {
			t.Errorf("%s gave %+v, %v", counts, got, err)
		}
	}
}
