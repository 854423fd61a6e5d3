package main

import "fmt"

const sweepsAMonth = 730 * 60

// What the stack holds.
const (
	metrics    = 6
	alarms     = 6
	dashboards = 1
)

// charge is one line of the bill. Its price is in US dollars, in us-east-1, with no free tier.
type charge struct {
	name  string
	price float64
	per   string
	// used is how many of per a quiet fleet uses in a month.
	used func(quietFleet) float64
}

var charges = []charge{
	{"Lambda time", 0.0000133334, "GB-second", func(q quietFleet) float64 {
		return q.inLambda().mean() * memoryMB[drift] / 1024 * sweepsAMonth
	}},
	{"Lambda requests", 0.20, "million", fixed(sweepsAMonth / 1e6)},
	{"Table reads", 0.125, "million units", func(q quietFleet) float64 { return q.monthly(q.billed.readUnits) / 1e6 }},
	{"Table writes", 0.625, "million units", func(q quietFleet) float64 { return q.monthly(q.billed.writeUnits) / 1e6 }},
	{"Table storage and recovery", 0.25 + 0.20, "GB", func(q quietFleet) float64 { return float64(q.billed.tableBytes) / (1 << 30) }},
	{"Logs, taken in and kept", 0.50 + 0.03, "GB", func(q quietFleet) float64 { return q.monthly(q.billed.logBytes) / (1 << 30) }},
	{"Metrics", 0.30, "metric", fixed(metrics)},
	{"Alarms", 0.10, "alarm", fixed(alarms)},
	{"Dashboard", 3, "dashboard", fixed(dashboards)},
}

func fixed(n float64) func(quietFleet) float64 { return func(quietFleet) float64 { return n } }

// monthly scales what the measured sweeps used to a month.
func (q quietFleet) monthly(used int) float64 {
	return float64(used) / float64(len(q.sweeps)) * sweepsAMonth
}

// trailCharges are for an account that uses these services. Each shared call is a CloudTrail management event.
var trailCharges = []charge{
	{"GuardDuty", 4, "million events", func(q quietFleet) float64 { return q.shared().mean() * sweepsAMonth / 1e6 }},
	{"Each trail after the first that logs reads", 2, "100,000 events", func(q quietFleet) float64 { return q.shared().mean() * sweepsAMonth / 1e5 }},
}

func chargeTable(charges []charge, fleets []quietFleet) table {
	t := table{{"A month", "Price"}}
	for _, q := range fleets {
		t[0] = append(t[0], count(q.groups)+" groups")
	}
	for _, c := range charges {
		row := []string{c.name, fmt.Sprintf("$%s per %s", price(c.price), c.per)}
		for _, q := range fleets {
			row = append(row, fmt.Sprintf("$%.2f", c.price*c.used(q)))
		}
		t = append(t, row)
	}
	return t
}

func billTable(fleets []quietFleet) table {
	row := []string{"**Total**", ""}
	for _, q := range fleets {
		total := 0.0
		for _, c := range charges {
			total += c.price * c.used(q)
		}
		row = append(row, fmt.Sprintf("**$%.2f**", total))
	}
	return append(chargeTable(charges, fleets), row)
}
