package awssim_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

type attributes = map[string]types.AttributeValue

var tableName = new(awssim.Table)

func text(value string) types.AttributeValue { return &types.AttributeValueMemberS{Value: value} }
func key(sk string) attributes               { return attributes{"pk": text("p"), "sk": text(sk)} }

func (a *account) putItem(sk string, padding int) string {
	item := key(sk)
	item["pad"] = text(strings.Repeat("x", padding))
	return code(a.table.PutItem(a.t.Context(), &dynamodb.PutItemInput{TableName: tableName, Item: item}))
}

func TestConditionExpressions(t *testing.T) {
	const failed, invalid = "ConditionalCheckFailedException", "ValidationException"
	a := newAccount(t, awssim.Options{})
	for expression, want := range map[string]string{
		"n > :nine":                              "",
		"n <= :nine":                             failed,
		"absent <> :nine":                        "",
		"absent < :nine":                         failed,
		"#o = :nine":                             failed,
		"attribute_not_exists(pk) or n >= :nine": "",
		"n > :nine OR n < :nine AND n = :nine":   "",
		"(n > :nine OR n < :nine) AND n = :nine": failed,
		"NOT n = :nine AND attribute_exists(#o)": "",
		"owner = :nine":                          invalid,
		"attribute_exists(pk)":                   invalid,
		"n > :nine OR n = :other":                invalid,
		"#undefined = :nine":                     invalid,
		"(n > :nine":                             invalid,
		"n BETWEEN :nine AND :nine":              awssim.CodeUnsupported,
		"size(n) > :nine":                        awssim.CodeUnsupported,
		"n.inner = :nine":                        awssim.CodeUnsupported,
	} {
		t.Run(expression, func(t *testing.T) {
			check(t, a.PutItem(awssim.Item{"pk": awssim.S("p"), "sk": awssim.S("s"), "n": awssim.N("10"), "owner": awssim.S("9")}))
			input := &dynamodb.DeleteItemInput{
				TableName: tableName, Key: key("s"), ConditionExpression: &expression,
				ExpressionAttributeValues: attributes{":nine": &types.AttributeValueMemberN{Value: "9"}},
			}
			if strings.Contains(expression, "#o") {
				input.ExpressionAttributeNames = map[string]string{"#o": "owner"}
			}
			equal(t, code(a.table.DeleteItem(t.Context(), input)), want)
			equal(t, len(a.Items()) == 0, want == "")
		})
	}
}

func TestAFailedConditionCanReturnTheItem(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	equal(t, a.putItem("s", 1), "")
	_, err := a.table.PutItem(t.Context(), &dynamodb.PutItemInput{
		TableName: tableName, Item: key("s"), ConditionExpression: new("attribute_not_exists(pk)"), ReturnValuesOnConditionCheckFailure: "ALL_OLD",
	})
	if failed, ok := errors.AsType[*types.ConditionalCheckFailedException](err); !ok || len(failed.Item) != 3 {
		t.Errorf("got %v", err)
	}
}

func TestQueriesPageByLimitAndSize(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	equal(t, a.putItem("big", 400<<10), "ValidationException")
	for _, sk := range []string{"a", "b1", "b2", "b3", "b4", "c"} {
		equal(t, a.putItem(sk, 390<<10), "")
	}
	query := func(forward bool, limit *int32) (keys string) {
		for pages := dynamodb.NewQueryPaginator(a.table, &dynamodb.QueryInput{
			TableName: tableName, KeyConditionExpression: new("pk = :p AND begins_with(sk, :s)"),
			ExpressionAttributeValues: attributes{":p": text("p"), ":s": text("b")}, ScanIndexForward: &forward, Limit: limit,
		}); pages.HasMorePages(); keys += "|" {
			for _, item := range must(pages.NextPage(t.Context())).Items {
				keys += item["sk"].(*types.AttributeValueMemberS).Value
			}
		}
		return keys
	}
	equal(t, query(true, nil), "b1b2b3|b4|")
	a.once(awssim.Fault{EmptyPage: true})
	equal(t, query(false, new(int32(2))), "|b4b3|b2b1||")
	equal(t, a.CallsSince(a.CallCount() - 1)[0].PartitionKey, "p")
	equal(t, a.putItem("b", 1), "")
	a.once(awssim.Fault{EmptyPage: true})
	equal(t, query(true, nil), "bb1b2b3|b4|")
}

func TestExpiredItemsLinger(t *testing.T) {
	a := newAccount(t, awssim.Options{})
	check(t, a.PutItem(awssim.Item{"pk": awssim.S("p"), "sk": awssim.S("s"), "expiresAt": awssim.N(fmt.Sprint(a.Now().Unix()))}))
	for _, attributeCount := range []int{3, 0} {
		a.Advance(25 * time.Hour)
		equal(t, len(must(a.table.GetItem(t.Context(), &dynamodb.GetItemInput{TableName: tableName, Key: key("s")})).Item), attributeCount)
	}
}
