package awssim

// eksCaller is who EKS is when it calls Auto Scaling.
const eksCaller = "eks-nodegroup.amazonaws.com"

const inAccount = ":" + Region + ":" + Account + ":"

func callerARN(caller string) string {
	const assumed = "arn:aws:sts::" + Account + ":assumed-role/"
	switch caller {
	case eksCaller:
		return assumed + "AWSServiceRoleForAmazonEKSNodegroup/EKS"
	case "apply", "enforce", "drift":
		return assumed + "ngkeeper-" + caller + "/ngkeeper-" + caller
	}
	return assumed + caller + "/session"
}

// GetCallerIdentity is the STS call.
type GetCallerIdentity struct{}

func (*GetCallerIdentity) describe(_ *Sim, c *Call) { c.reads(STS, "GetCallerIdentity", "*") }

func (*GetCallerIdentity) run(_ *Sim, c *Call) (any, *Error) {
	return queryReply(c, func(w *xmlWriter) {
		w.text("Account", Account)
		w.text("Arn", callerARN(c.Caller))
		w.text("UserId", "AROASIMULATED:"+c.Caller)
	}), nil
}
