variable "options" {
  type    = any
  default = {}
}

variable "artifacts" {
  default = "dist"
}

provider "aws" {
  s3_use_path_style = true
}

module "stack" {
  source = "../ngkeeper/stack"

  artifacts      = var.artifacts
  mode           = try(var.options.mode, null)
  prefix         = try(var.options.prefix, null)
  email          = try(var.options.email, null)
  kms_key_arn    = try(var.options.kms_key_arn, null)
  on_demand      = try(var.options.on_demand, null)
  self_managed   = try(var.options.self_managed, null)
  instance_tags  = try(var.options.instance_tags, null)
  max_lifetime   = try(var.options.max_lifetime, null)
  node_role_arns = try(var.options.node_role_arns, null)
}

output "stack" {
  value = module.stack
}
