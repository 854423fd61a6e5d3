//go:build interop

package interop_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"
)

type item = map[string]types.AttributeValue

const conditionFailed = "ConditionalCheckFailedException"

var (
	tableName   = new(awssim.Table)
	placeholder = regexp.MustCompile(`[:#]\w+`)
)

func text(s string) types.AttributeValue   { return &types.AttributeValueMemberS{Value: s} }
func number(n string) types.AttributeValue { return &types.AttributeValueMemberN{Value: n} }
func key(pk, sk string) item               { return item{"pk": text(pk), "sk": text(sk)} }

func textOf(i item, name string) string {
	if s, ok := i[name].(*types.AttributeValueMemberS); ok {
		return s.Value
	}
	return "absent"
}

func (b *backend) createTable() error {
	_, err := b.table.CreateTable(b.ctx, &dynamodb.CreateTableInput{
		TableName: tableName, BillingMode: types.BillingModePayPerRequest,
		AttributeDefinitions: []types.AttributeDefinition{{AttributeName: new("pk"), AttributeType: "S"}, {AttributeName: new("sk"), AttributeType: "S"}},
		KeySchema:            []types.KeySchemaElement{{AttributeName: new("pk"), KeyType: "HASH"}, {AttributeName: new("sk"), KeyType: "RANGE"}},
	})
	return err
}

// bind defines an expression's placeholders by their spelling: #owner is the name owner, :red a string and :9 a number.
func bind(expression string) (names map[string]string, values item) {
	names, values = map[string]string{}, item{}
	for _, p := range placeholder.FindAllString(expression, -1) {
		switch {
		case p[0] == '#':
			names[p] = p[1:]
		case strings.Trim(p[1:], "0123456789") == "":
			values[p] = number(p[1:])
		default:
			values[p] = text(p[1:])
		}
	}
	if len(names) == 0 {
		names = nil
	}
	if len(values) == 0 {
		values = nil
	}
	return names, values
}

// lease is a put of the one lease, which runs out at 100.
func lease(owner, condition string) *dynamodb.PutItemInput {
	input := &dynamodb.PutItemInput{TableName: tableName, Item: key("apply#lease", "web"), ConditionExpression: &condition}
	input.Item["owner"], input.Item["until"] = text(owner), number("100")
	input.ExpressionAttributeNames, input.ExpressionAttributeValues = bind(condition)
	return input
}

func (b *backend) holder() string {
	read := must(b.table.GetItem(b.ctx, &dynamodb.GetItemInput{TableName: tableName, Key: key("apply#lease", "web"), ConsistentRead: new(true)}))
	return textOf(read.Item, "owner")
}

func take(owner, condition string) func(*backend) string {
	return func(b *backend) string {
		return result(b.table.PutItem(b.ctx, lease(owner, condition))) + ", " + b.holder()
	}
}

func free(condition string) func(*backend) string {
	return func(b *backend) string {
		input := &dynamodb.DeleteItemInput{TableName: tableName, Key: key("apply#lease", "web"), ConditionExpression: &condition}
		input.ExpressionAttributeNames, input.ExpressionAttributeValues = bind(condition)
		return result(b.table.DeleteItem(b.ctx, input)) + ", " + b.holder()
	}
}

func (b *backend) store(pk, sk string, bytes int) string {
	record := key(pk, sk)
	record["body"] = text(strings.Repeat("x", bytes))
	return result(b.table.PutItem(b.ctx, &dynamodb.PutItemInput{TableName: tableName, Item: record}))
}

// query lists the sort keys, with | after each page.
func (b *backend) query(condition string, input dynamodb.QueryInput) (listed string) {
	input.TableName, input.KeyConditionExpression, input.ConsistentRead = tableName, &condition, new(true)
	input.ExpressionAttributeNames, input.ExpressionAttributeValues = bind(condition)
	for pages := dynamodb.NewQueryPaginator(b.table, &input); pages.HasMorePages(); listed += "|" {
		for _, found := range must(pages.NextPage(b.ctx)).Items {
			listed += " " + textOf(found, "sk")
		}
	}
	return strings.TrimSpace(listed)
}

var tableComparisons = []comparison{
	{name: "a comparison with no item fails", do: take("red", "#until < :200"), want: conditionFailed + ", absent"},
	{name: "a new item is put", do: take("red", "attribute_not_exists(pk)"), want: "ok, red"},
	{name: "an existing item is kept", do: take("green", "attribute_not_exists(pk)"), want: conditionFailed + ", red"},
	{name: "less than excludes equal", do: take("green", "attribute_not_exists(pk) OR #until < :100"), want: conditionFailed + ", red"},
	{name: "numbers are not compared as text", do: take("green", "#until <= :99"), want: conditionFailed + ", red"},
	{name: "a lease that has run out is taken", do: take("green", "attribute_not_exists(pk) OR #until <= :100"), want: "ok, green"},
	{name: "a retry recognises its own write", do: take("green", "attribute_not_exists(pk) OR #until < :50 OR #owner = :green"), want: "ok, green"},
	{name: "AND binds before OR", do: take("blue", "#owner = :green OR #owner = :red AND #until = :1"), want: "ok, blue"},
	{name: "brackets bind first", do: take("red", "(#owner = :blue OR #owner = :red) AND #until = :1"), want: conditionFailed + ", blue"},
	{name: "a number does not equal a string", do: take("red", "#until = :blue"), want: conditionFailed + ", blue"},
	{name: "a reserved word needs a placeholder", do: take("red", "owner = :blue"), want: "ValidationException, blue"},
	{name: "an unused value is refused", want: "ValidationException", do: func(b *backend) string {
		input := lease("blue", "#owner = :blue")
		input.ExpressionAttributeValues[":spare"] = text("x")
		return result(b.table.PutItem(b.ctx, input))
	}, motoGives: "ok", documented: `This rests on DynamoDB's widely quoted error, "Value provided in ExpressionAttributeValues unused in expressions", not on its guide.`},
	{name: "a failed condition can return the item", want: "blue", do: func(b *backend) string {
		input := lease("red", "attribute_not_exists(pk)")
		input.ReturnValuesOnConditionCheckFailure = types.ReturnValuesOnConditionCheckFailureAllOld
		_, err := b.table.PutItem(b.ctx, input)
		if failed, ok := errors.AsType[*types.ConditionalCheckFailedException](err); ok {
			return textOf(failed.Item, "owner")
		}
		return fmt.Sprint(err)
	}},
	{name: "another's lease is not deleted", do: free("#owner = :red"), want: conditionFailed + ", blue"},
	{name: "one's own is", do: free("#owner = :blue"), want: "ok, absent"},
	{name: "but only once", do: free("#owner = :blue"), want: conditionFailed + ", absent"},
	{name: "an item holds 400 KB", want: "ok ValidationException", do: func(b *backend) string {
		return b.store("big", "a", 390<<10) + " " + b.store("big", "a", 401<<10)
	}},
	{name: "a query is in byte order", want: "B a10 a9 b|", do: func(b *backend) string {
		for _, sk := range []string{"b", "a9", "B", "a10"} {
			b.store("small", sk, 1)
		}
		return b.query("pk = :small", dynamodb.QueryInput{})
	}},
	{name: "a query pages backwards", want: "b a9 a10| B|", do: func(b *backend) string {
		return b.query("pk = :small", dynamodb.QueryInput{Limit: new(int32(3)), ScanIndexForward: new(false)})
	}},
	{name: "a query takes a prefix", want: "a10 a9|", do: func(b *backend) string {
		return b.query("pk = :small AND begins_with(sk, :a)", dynamodb.QueryInput{})
	}},
	{name: "more than 1 MB takes two pages", want: "2 pages: a b c d e", do: func(b *backend) string {
		for _, sk := range "abcde" {
			b.store("big", string(sk), 300<<10)
		}
		listed := b.query("pk = :big", dynamodb.QueryInput{})
		return fmt.Sprintf("%d pages: %s", strings.Count(listed, "|"), strings.ReplaceAll(listed, "|", ""))
	}},
}
