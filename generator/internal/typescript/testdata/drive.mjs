// Makes each call that comes on stdin in a generated package, and prints what came of them.
import { readFileSync } from "node:fs";

const outcomes = [];
for (const call of JSON.parse(readFileSync(0, "utf8"))) {
  const contract = await import(`./${call.Package}/index.js`);
  const kind = contract.kinds[call.Kind];
  const result = kind[call.Method](call.Text, call.Options);
  const outcome = { Block: contract.extractLastJsonBlock(call.Text, call.Options) ?? "" };
  if (result.ok) {
    const again = kind.validate(result.envelope);
    Object.assign(outcome, {
      Value: JSON.stringify(result.envelope),
      Validated: again.ok ? JSON.stringify(again.envelope) : again.errors[0].code,
      Repairs: result.repairs,
      Success: kind.claimsSuccess(result.envelope),
      Predicates: (call.Predicates ?? []).map((name) => contract[name](result.envelope)),
    });
  } else {
    Object.assign(outcome, { Reason: result.reason, Problems: result.errors, Omitted: result.omitted, Correction: kind.correction(result) });
  }
  outcomes.push(outcome);
}
console.log(JSON.stringify(outcomes));
