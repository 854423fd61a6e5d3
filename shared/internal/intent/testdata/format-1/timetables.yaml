match: {cluster: "dev-*", kind: self-managed}
awakeUntil: 2027-01-31T18:00:00Z
asleepUntil: 2027-02-01T06:00:00Z
acceptRisks: [replace-nodes]
maxInstanceLifetime: 14d
size: {min: 0, max: 20}
schedules:
  - {name: sale, timezone: UTC, from: "2027-11-25 18:00", to: "2027-11-29 24:00", size: {min: 5}}
sleep:
  timezone: Europe/Berlin
  awake: ["Mon-Fri 07:00-20:00", "Sat 22:00-02:00"]
  holidays: [2027-12-25, 2027-12-31..2028-01-01]
  nodes: 1
