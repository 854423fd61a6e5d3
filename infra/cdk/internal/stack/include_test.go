package stack_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/assertions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3assets"
	"github.com/aws/aws-cdk-go/awscdk/v2/cloudformationinclude"
	"github.com/google/go-cmp/cmp"

	"github.com/ngkeeper/ngkeeper/infra/cdk/internal/stack"
)

func includeNgkeeper(stack awscdk.Stack, dist string) cloudformationinclude.CfnInclude {
	parameters := map[string]any{"Mode": "report"}
	for parameter, zip := range map[string]string{"ApplyKey": "apply.zip", "EnforceKey": "enforce.zip", "DriftKey": "drift.zip"} {
		asset := awss3assets.NewAsset(stack, &parameter, &awss3assets.AssetProps{Path: new(filepath.Join(dist, zip))})
		parameters["CodeBucket"], parameters[parameter] = asset.S3BucketName(), asset.S3ObjectKey()
	}
	return cloudformationinclude.NewCfnInclude(stack, new("Ngkeeper"), &cloudformationinclude.CfnIncludeProps{
		TemplateFile: new(filepath.Join(dist, "ngkeeper.template.json")),
		Parameters:   &parameters,
	})
}

func TestTheTemplateCanBeIncludedAsTheManualSays(t *testing.T) {
	recipe := regexp.MustCompile(`(?s)func includeNgkeeper.*?\n}\n`).FindString(read(t, "include_test.go"))
	if !strings.Contains(read(t, "../../../../docs/deploy.md"), recipe) {
		t.Error("docs/deploy.md shows other code")
	}
	own := *assertions.Template_FromStack(build(t, stack.Code{}), nil).ToJSON()
	dist := t.TempDir()
	for name, content := range map[string]string{"ngkeeper.template.json": encode(t, own), "apply.zip": "a", "enforce.zip": "e", "drift.zip": "d"} {
		if err := os.WriteFile(filepath.Join(dist, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	host := awscdk.NewStack(awscdk.NewApp(&awscdk.AppProps{Outdir: new(t.TempDir())}), new("Platform"), nil)
	includeNgkeeper(host, dist)
	included := *assertions.Template_FromStack(host, nil).ToJSON()

	// CfnInclude drops what its own model of a resource lacks, so every property is compared.
	for id := range object(own, "Resources") {
		want, got := object(own, "Resources", id, "Properties"), object(included, "Resources", id, "Properties")
		if code, isFunction := got["Code"]; isFunction && !strings.Contains(encode(t, code), "-assets-") {
			t.Errorf("%s takes its code from %v", id, code)
		}
		delete(want, "Code")
		delete(got, "Code")
		if !strings.Contains(encode(t, want), `{"Ref":"Mode"}`) && !cmp.Equal(want, got) {
			t.Errorf("%s (-own +included):\n%s", id, cmp.Diff(want, got))
		}
	}
	if text := encode(t, included); !strings.Contains(text, `"NGKEEPER_MODE":"report"`) || regexp.MustCompile(`"Ref":"(Mode|CodeBucket|\w+Key)"|\$\{Mode}`).MatchString(text) {
		t.Errorf("a parameter was not replaced in %s", text)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func encode(t *testing.T, value any) string {
	t.Helper()
	content, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
