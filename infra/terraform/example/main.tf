# A cluster from terraform-aws-modules/eks, with its nodegroups kept by ngkeeper. See docs/terraform.md.
# The stack serves a whole account and Region, so it is deployed apart from any one cluster.

terraform {
  required_version = ">= 1.5.7"

  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.28"
    }
  }
}

variable "vpc_id" {
  description = "The VPC of the cluster."
  type        = string
}

variable "subnet_ids" {
  description = "Private subnets in at least two zones."
  type        = list(string)
}

variable "kubernetes_version" {
  description = "The cluster's version. Without it, a new cluster gets EKS's default."
  type        = string
  default     = null
}

locals {
  cluster_name = "prod"

  # Sizes are edited here and nowhere else.
  intent = {
    default = { match = {}, suspendedProcesses = ["AZRebalance"] }
    web     = { size = { min = 2, max = 10 } }
    batch   = { size = { min = 0, desired = 1, max = 40 }, tags = { team = "data" } }
  }
}

module "sizes" {
  source = "../sizes"

  cluster_name = local.cluster_name
  intent       = local.intent
}

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 21.19"

  name               = local.cluster_name
  kubernetes_version = var.kubernetes_version
  vpc_id             = var.vpc_id
  subnet_ids         = var.subnet_ids

  enable_cluster_creator_admin_permissions = true

  addons = {
    coredns    = {}
    kube-proxy = {}
    vpc-cni    = { before_compute = true }
  }

  eks_managed_node_groups = {
    web = {
      instance_types = ["m7i.large"]

      min_size     = module.sizes.sizes["web"].min_size
      max_size     = module.sizes.sizes["web"].max_size
      desired_size = module.sizes.sizes["web"].desired_size
    }

    batch = merge(module.sizes.sizes["batch"], {
      capacity_type  = "SPOT"
      instance_types = ["c6i.xlarge", "c7i.xlarge"]
    })
  }
}

module "intent" {
  source = "../intent"

  cluster_name = local.cluster_name
  intent       = local.intent

  # EKS takes one update at a time, and the provider does not retry: let Terraform finish before ngkeeper starts.
  depends_on = [module.eks]
}
