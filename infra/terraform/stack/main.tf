locals {
  files = {
    template = "ngkeeper.template.json"
    apply    = "apply.zip"
    enforce  = "enforce.zip"
    drift    = "drift.zip"
  }

  options = {
    Mode         = var.mode
    Prefix       = var.prefix
    Email        = var.email
    KmsKeyArn    = var.kms_key_arn
    OnDemand     = tostring(var.on_demand)
    SelfManaged  = tostring(var.self_managed)
    InstanceTags = tostring(var.instance_tags)
    MaxLifetime  = tostring(var.max_lifetime)
    NodeRoleArns = join(",", var.node_role_arns)
  }

  # The template's own constraints, checked in the plan and not first by CloudFormation in the apply.
  declared = jsondecode(file("${var.artifacts}/${local.files.template}")).Parameters
  problems = [for name, value in local.options :
    "The option ${name} is ${jsonencode(value)}, but ${try(local.declared[name].ConstraintDescription, "must be ${join(" or ", local.declared[name].AllowedValues)}")}."
    if !contains(try(local.declared[name].AllowedValues, [value]), value) || length(regexall(try(local.declared[name].AllowedPattern, "^"), value)) == 0
  ]
}

# Lambda takes code only from a bucket in its own Region.
resource "aws_s3_bucket" "artifacts" {
  bucket_prefix = "ngkeeper-"
  tags          = var.tags
}

resource "aws_s3_bucket_public_access_block" "artifacts" {
  bucket                  = aws_s3_bucket.artifacts.id
  block_public_acls       = true
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
}

resource "aws_s3_object" "artifact" {
  for_each = local.files

  bucket = aws_s3_bucket.artifacts.id
  # CloudFormation notices new content only by a new key.
  key    = "${filesha256("${var.artifacts}/${each.value}")}/${each.value}"
  source = "${var.artifacts}/${each.value}"

  lifecycle {
    # A rollback needs the old files, so they go only after the stack is updated.
    create_before_destroy = true
    # The same bytes under another path are no change.
    ignore_changes = [source]
  }
}

resource "aws_cloudformation_stack" "ngkeeper" {
  name         = "ngkeeper"
  capabilities = ["CAPABILITY_IAM"]
  tags         = var.tags

  # An inline template may hold only 51,200 bytes.
  template_url = "https://${aws_s3_bucket.artifacts.bucket_regional_domain_name}/${aws_s3_object.artifact["template"].key}"

  parameters = merge(local.options, {
    CodeBucket = aws_s3_bucket.artifacts.id
    ApplyKey   = aws_s3_object.artifact["apply"].key
    EnforceKey = aws_s3_object.artifact["enforce"].key
    DriftKey   = aws_s3_object.artifact["drift"].key
  })

  lifecycle {
    precondition {
      condition     = length(local.problems) == 0
      error_message = join("\n", local.problems)
    }
  }
}
