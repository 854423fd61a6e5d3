package main

import (
	"maps"
	"strings"
	"testing"

	"github.com/ngkeeper/ngkeeper/shared/internal/e2e/template"
	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
)

func TestTheEstimatesUseTheMemoryThatTheStackGives(t *testing.T) {
	stack := template.Load(t, template.Deployment{Region: "eu-west-1", Account: "111122223333"})
	deployed, err := template.Properties[struct {
		FunctionName string
		MemorySize   float64
	}](stack, "AWS::Lambda::Function")
	given := map[fleet.Function]float64{}
	for _, function := range deployed {
		given[fleet.Function(strings.TrimPrefix(function.FunctionName, "ngkeeper-"))] = function.MemorySize
	}
	if err != nil || !maps.Equal(given, memoryMB) {
		t.Errorf("the stack gives %v, and the benchmark assumes %v (%v)", given, memoryMB, err)
	}
}
