package budget

import "github.com/ngkeeper/ngkeeper/shared/internal/sim/awssim"

// Calls counts the calls of the functions.
type Calls struct {
	// Shared are those to EKS, Auto Scaling and SSM, whose rate limits others in the account need too.
	Shared int
	// Described is how many of those were DescribeNodegroup, and Written how many were writes.
	Described, Written      int
	TableReads, TableWrites int
	Published               int
}

// Total is the number of calls to any service.
func (c Calls) Total() int { return c.Shared + c.TableReads + c.TableWrites + c.Published }

// TakeCalls counts the calls made since it was last called.
func (f *Fleet) TakeCalls() (calls Calls) {
	for kind, n := range f.Counts() {
		switch {
		case kind.Caller == operator:
		case kind.Service == awssim.EventBridge:
			calls.Published += n
		case kind.Service != awssim.DynamoDB:
			calls.Shared += n
			if kind.Write {
				calls.Written += n
			}
		case kind.Write:
			calls.TableWrites += n
		default:
			calls.TableReads += n
		}
		if kind.Operation == "DescribeNodegroup" {
			calls.Described += n
		}
	}
	f.ResetLog()
	return calls
}
