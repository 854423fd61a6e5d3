const { CompositeEngine, TemplateContent } = require("@aws/cloudformation-validate");

const ignored = [
  "W3005", // CDK writes a DependsOn that a GetAtt already implies.
  "W9002", // A permission spells out its rule's ARN, so that the rule can wait for the permission.
];

const engine = new CompositeEngine();
const problems = JSON.parse(require("fs").readFileSync(0, "utf8")).map((template) =>
  engine
    .validateTemplate(new TemplateContent(template), { severityLevel: "WARN" })
    .diagnostics.filter((d) => !ignored.includes(d.ruleId))
    .map((d) => `${d.ruleId} ${d.entity?.logicalId ?? ""}: ${d.message}`),
);
console.log(JSON.stringify(problems));
