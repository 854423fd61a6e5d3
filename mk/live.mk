.PHONY: live

# Tries a deployed stack on one scratch nodegroup: see docs/first-run.md. YES=1 skips the question.
live:
	@go build -o dist/live ./shared/internal/e2e/live
	@exec dist/live -cluster="$$CLUSTER" -nodegroup="$$NODEGROUP" $(if $(filter 1,$(YES)),-yes)
