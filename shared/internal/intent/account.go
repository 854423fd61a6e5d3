package intent

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Account is what ngkeeper.yaml says: where a directory of intent belongs, and how to get there.
type Account struct {
	ID, Region string
	// Role is the ARN of a role to assume, and Profile names an AWS profile. Either may be empty.
	Role, Profile string
	Include       []Include
}

// Include is a directory of shared documents.
type Include struct {
	// Path is as it was typed: relative to ngkeeper.yaml, with slashes.
	Path string
	Line int
}

var (
	accountKeys = []string{"account", "region", "role", "profile", "include"}
	accountKey  = regexp.MustCompile(`(?im)^\W*account["']?\s*[:=]`)
	// The console shows an account as 1111-2222-3333.
	accountID  = regexp.MustCompile(`^(\d{12}|\d{4}-\d{4}-\d{4})$`)
	regionName = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`)
	roleARN    = regexp.MustCompile(`^arn:[a-z-]+:iam::(\d{12}):role/[!-~]+$`)
)

const emptyAccountFile = "the file is empty. Write account and region in it, or delete it."

// NamesAccount reports whether a file called ngkeeper.yaml has the key account, which no document can have.
func NamesAccount(text []byte) bool {
	root, problem := readTree(text, emptyAccountFile)
	if problem != nil {
		return accountKey.Match(text) // So that its mistake is reported as what it is.
	}
	return root.Kind == yaml.MappingNode && slices.ContainsFunc(new(reader).pairs(entry{node: root}), func(pair keyValue) bool {
		return strings.EqualFold(pair.key.Value, "account")
	})
}

// ParseAccount reads an ngkeeper.yaml. It gives either the Account, or every problem in line order.
func ParseAccount(text []byte) (*Account, []Problem) {
	root, problem := readTree(text, emptyAccountFile)
	if problem != nil {
		return nil, []Problem{*problem}
	}
	var r reader
	account := r.account(newEntry("", root.Line, root))
	if len(r.problems) > 0 {
		slices.SortStableFunc(r.problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
		return nil, r.problems
	}
	return account, nil
}

func (r *reader) account(root entry) *Account {
	if !r.is(root, yaml.MappingNode, "keys and values, such as region: eu-west-1") {
		return nil
	}
	f := map[string]entry{}
	for _, pair := range r.pairs(root) {
		key := pair.key.Value
		f[key] = newEntry(key, pair.key.Line, pair.value)
		if near, found := Nearest(key, accountKeys); !found {
			r.refuse(f[key], "is not a key of ngkeeper.yaml. Its keys are %s.", strings.Join(accountKeys, ", "))
		} else if near != key {
			r.refuse(f[key], "is not a key of ngkeeper.yaml. Did you mean %s?", near)
		}
	}
	required := func(key string, shape *regexp.Regexp, wanted string) string {
		if !f[key].present() {
			r.refuse(entry{path: key, line: f[key].line}, "is missing. Write %s.", wanted)
		}
		return r.shaped(f[key], shape, wanted)
	}
	a := &Account{
		ID:     strings.ReplaceAll(required("account", accountID, `the account's 12 digits, such as "111122223333"`), "-", ""),
		Region: required("region", regionName, "a Region's code, such as eu-west-1"),
		Role:   r.shaped(f["role"], roleARN, "a role's ARN, such as arn:aws:iam::111122223333:role/ngkeeper-push"),
	}
	a.Profile, _ = r.word(f["profile"], "the name of an AWS profile")
	if role := roleARN.FindStringSubmatch(a.Role); role != nil && a.ID != "" && role[1] != a.ID {
		r.refuse(f["role"], "is in account %s, but account is %s. Name a role of the same account.", role[1], a.ID)
	}

	includes := []entry{f["include"]}
	if f["include"].present() && f["include"].node.Kind != yaml.ScalarNode {
		includes, _ = r.items(f["include"], "[../../common]")
	}
	for _, item := range includes {
		if path, ok := r.word(item, "a directory, such as ../../common"); ok {
			a.Include = append(a.Include, Include{Path: path, Line: item.line})
		}
	}
	return a
}

// shaped gives a word that has the shape, or "".
func (r *reader) shaped(e entry, shape *regexp.Regexp, wanted string) string {
	word, ok := r.word(e, wanted)
	if ok && !shape.MatchString(word) {
		r.refuse(e, "is %s. Write %s.", quoteText(word), wanted)
		return ""
	}
	return word
}
