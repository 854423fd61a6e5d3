package awssim_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

func (a *account) listValues(recursive bool) (values string) {
	input := &ssm.GetParametersByPathInput{Path: new("/p"), Recursive: &recursive}
	for pages := ssm.NewGetParametersByPathPaginator(a.ssm, input); pages.HasMorePages(); values += "|" {
		for _, p := range must(pages.NextPage(a.t.Context())).Parameters {
			values += *p.Value
		}
	}
	return values
}

func TestParametersAreListedTenAPage(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	for _, letter := range "abcdefghijk" {
		check(t, a.PutParameter("operator", "/p/c/"+string(letter), string(letter)))
	}
	check(t, a.PutParameter("operator", "/p/top", "T"))
	check(t, a.PutParameter("operator", "/p-old/c/a", "X"))
	equal(t, a.listValues(true), "abcdefghij|kT|")
	equal(t, a.listValues(false), "T|")
}

func TestAStaleListingMissesTheLastWrite(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	read := func(fault awssim.Fault) string {
		a.once(fault)
		return a.listValues(true)
	}
	check(t, a.PutParameter("operator", "/p/a", "a"))
	check(t, a.PutParameter("operator", "/p/b", "b"))
	equal(t, read(awssim.Fault{Stale: true}), "a|")
	check(t, a.PutParameter("operator", "/p/a", "A"))
	equal(t, read(awssim.Fault{Stale: true}), "ab|")
	equal(t, read(awssim.Fault{Missing: true}), "b|")
	check(t, a.DeleteParameter("operator", "/p/b"))
	equal(t, read(awssim.Fault{Stale: true}), "Ab|")
	a.Advance(time.Hour)
	equal(t, read(awssim.Fault{Stale: true, Within: time.Minute}), "A|")
}

func TestHistoryKeepsAHundredVersionsInTimeOrder(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	for range 105 {
		check(t, a.PutParameter("operator", "/p/a", "same"))
	}
	var history []types.ParameterHistory
	for pages := ssm.NewGetParameterHistoryPaginator(a.ssm, &ssm.GetParameterHistoryInput{Name: new("/p/a")}); pages.HasMorePages(); {
		history = append(history, must(pages.NextPage(t.Context())).Parameters...)
	}
	equal(t, len(history), 100)
	for i, v := range history {
		equal(t, v.Version, int64(i+6))
		equal(t, v.LastModifiedDate.Sub(a.Now()), time.Duration(i+5)*time.Millisecond)
	}
	must(a.ssm.DeleteParameter(t.Context(), &ssm.DeleteParameterInput{Name: new("/p/a")}))
	equal(t, code(a.ssm.GetParameter(t.Context(), &ssm.GetParameterInput{Name: new("/p/a")})), "ParameterNotFound")
	equal(t, must(a.ssm.PutParameter(t.Context(), &ssm.PutParameterInput{Name: new("/p/a"), Value: new("v"), Type: "String"})).Version, 1)
}

func TestPutParameterRefusesWhatAWSDoes(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	big := new(strings.Repeat("x", 4097))
	for i, step := range []struct {
		input ssm.PutParameterInput
		want  string
	}{
		{ssm.PutParameterInput{Name: new("/p/*/a"), Value: web}, "ValidationException"},
		{ssm.PutParameterInput{Name: new("/p/a"), Value: new("{{x}}")}, "ValidationException"},
		{ssm.PutParameterInput{Name: new("/p/a"), Value: big}, "ValidationException"},
		{ssm.PutParameterInput{Name: new("/p/a"), Value: big, Tier: "Advanced"}, ""},
		{ssm.PutParameterInput{Name: new("/p/a"), Value: web}, "ParameterAlreadyExists"},
		{ssm.PutParameterInput{Name: new("/p/a"), Value: web, Overwrite: new(true), Tier: "Standard"}, "ValidationException"},
		{ssm.PutParameterInput{Name: new("/p/a"), Value: web, Overwrite: new(true), Tags: []types.Tag{{Key: web, Value: web}}}, "ValidationException"},
	} {
		step.input.Type = "String"
		equal(t, fmt.Sprint(i, code(a.ssm.PutParameter(t.Context(), &step.input))), fmt.Sprint(i, step.want))
	}
}

func TestASecureStringIsCiphertextUnlessDecrypted(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	must(a.ssm.PutParameter(t.Context(), &ssm.PutParameterInput{Name: new("/p/a"), Value: web, Type: "SecureString", KeyId: new("alias/k")}))
	for _, decrypt := range []bool{false, true} {
		read := must(a.ssm.GetParameter(t.Context(), &ssm.GetParameterInput{Name: new("/p/a"), WithDecryption: &decrypt}))
		equal(t, *read.Parameter.Value == "web", decrypt)
	}
}

func TestParametersAreFoundByTag(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	for _, name := range []string{"/p/c/a", "/p/c/b", "/q/c/a"} {
		check(t, a.PutParameter("operator", name, "v"))
		must(a.ssm.AddTagsToResource(t.Context(), &ssm.AddTagsToResourceInput{ResourceType: "Parameter", ResourceId: &name, Tags: []types.Tag{{Key: new("by"), Value: web}}}))
	}
	must(a.ssm.RemoveTagsFromResource(t.Context(), &ssm.RemoveTagsFromResourceInput{ResourceType: "Parameter", ResourceId: new("/p/c/a"), TagKeys: []string{"by"}}))
	found := must(a.ssm.DescribeParameters(t.Context(), &ssm.DescribeParametersInput{ParameterFilters: []types.ParameterStringFilter{
		{Key: new("Path"), Option: new("Recursive"), Values: []string{"/p"}}, {Key: new("tag:by"), Values: []string{"web"}},
	}})).Parameters
	equal(t, len(found), 1)
	equal(t, *must(a.ssm.ListTagsForResource(t.Context(), &ssm.ListTagsForResourceInput{ResourceType: "Parameter", ResourceId: found[0].Name})).TagList[0].Value, "web")
}
