package fleet

// Process is an Auto Scaling process that can be suspended.
type Process string

// The processes that ngkeeper treats specially.
const (
	AZRebalance      Process = "AZRebalance"
	Launch           Process = "Launch"
	Terminate        Process = "Terminate"
	ReplaceUnhealthy Process = "ReplaceUnhealthy"
)

// Processes lists every process that Auto Scaling documents, sorted.
func Processes() []Process {
	return []Process{
		AZRebalance, "AddToLoadBalancer", "AlarmNotification", "HealthCheck", "InstanceRefresh",
		Launch, ReplaceUnhealthy, "ScheduledActions", Terminate,
	}
}
