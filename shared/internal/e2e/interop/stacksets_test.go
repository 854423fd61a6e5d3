//go:build interop

package interop_test

import (
	"path/filepath"
	"strings"
	"testing"
)

// deployStackSets follows docs/deploy.md on moto, which records each set's instances and deploys none of their resources.
func deployStackSets(t *testing.T) []string {
	cli := newShell(t, startMoto(t))
	writeArtifacts(t, filepath.Join(cli.dir, "dist"))
	unit := cli.run(`aws s3 mb s3://my-artifacts-eu-west-1 >&2; aws s3 mb s3://my-artifacts-us-east-1 --region us-east-1 >&2
		aws organizations create-organization >&2
		root=$(aws organizations list-roots --query 'Roots[0].Id' --output text)
		unit=$(aws organizations create-organizational-unit --parent-id $root --name clusters --query OrganizationalUnit.Id --output text)
		account=$(aws organizations create-account --email prod@example.com --account-name prod --query CreateAccountStatus.AccountId --output text)
		aws organizations move-account --account-id $account --source-parent-id $root --destination-parent-id $unit
		echo $unit`)
	cli.run(strings.Replace(documented(t, "docs/deploy.md", "create-stack-set"), "ou-abcd-12345678", unit, 1))
	for _, region := range []string{"eu-west-1", "us-east-1"} {
		equal(t, "the set's bucket and Regions", cli.run(`aws cloudformation describe-stack-set --stack-set-name ngkeeper-$1 --query "StackSet.Parameters[?ParameterKey=='CodeBucket'].ParameterValue" --output text
			aws cloudformation list-stack-instances --stack-set-name ngkeeper-$1 --query 'Summaries[].Region' --output text`, region), "my-artifacts-"+region+"\n"+region)
	}
	return cli.ran
}
