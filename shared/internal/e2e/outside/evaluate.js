const { runSimulation } = require("@cloud-copilot/iam-simulate");

// Go writes null for what is absent.
const withoutNulls = (_, value) => value ?? undefined;

async function evaluate({ Policy, Account, Action, Resource, Context }) {
  const answer = await runSimulation(
    {
      identityPolicies: [{ name: "role", policy: { Version: "2012-10-17", Statement: Policy } }],
      serviceControlPolicies: [],
      resourceControlPolicies: [],
      request: {
        principal: `arn:aws:iam::${Account}:role/function`,
        action: Action,
        resource: { accountId: Account, resource: Resource },
        contextVariables: Context ?? {},
      },
    },
    {},
  );
  return answer.resultType === "error" ? { Invalid: JSON.stringify(answer.errors) } : { Allowed: answer.overallResult === "Allowed" };
}

(async () => {
  const verdicts = [];
  for (const request of JSON.parse(require("fs").readFileSync(0, "utf8"), withoutNulls)) {
    verdicts.push(await evaluate(request));
  }
  console.log(JSON.stringify(verdicts));
})();
