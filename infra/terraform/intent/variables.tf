variable "cluster_name" {
  description = "The cluster's name, or _all for every cluster."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^(_all|[0-9A-Za-z][0-9A-Za-z_-]{0,99})$", var.cluster_name))
    error_message = "cluster_name must be _all, or an EKS cluster's name: up to 100 letters, digits, - and _, starting with a letter or digit."
  }
}

variable "intent" {
  description = "Documents by name, in the field names of docs/intent.md. A field that is null is left out."
  type        = any
  nullable    = false

  validation {
    condition     = try(alltrue([for name in keys(var.intent) : can(regex("^[0-9A-Za-z_.-]+$", name))]), false)
    error_message = "intent must be a map from name to document, with only letters, digits and _.- in a name. To cover several nodegroups, use match."
  }
}

variable "prefix" {
  description = "The Parameter Store path that holds the intent. It must be the stack's."
  type        = string
  default     = "/ngkeeper/intent"
  nullable    = false

  validation {
    condition     = can(regex("^(/[0-9A-Za-z_.-]+)+$", var.prefix))
    error_message = "prefix must be a path such as /ngkeeper/intent, with no slash at the end."
  }

  validation {
    condition     = !can(regex("(?i)^/(aws|ssm)", var.prefix)) && length(split("/", var.prefix)) <= 14
    error_message = "Parameter Store could save no document under this prefix. It must not start with /aws or /ssm, or have over 13 levels."
  }
}

variable "tags" {
  description = "More tags for the parameters."
  type        = map(string)
  default     = {}
  nullable    = false
}
