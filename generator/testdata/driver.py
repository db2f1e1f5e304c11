"""Runs the trials on stdin through the packages in the current folder, and prints their outcomes."""

import importlib
import inspect
import json
import os
import sys

import pydantic

sys.path.insert(0, os.getcwd())


def predicates(package, name, envelope):
    """An object's predicates are properties, and a union's are functions named after it."""
    stem = next(key for key, value in vars(package).items() if value is package.KINDS[name])
    prefix = "is_" + stem.removesuffix("kind")
    functions = [value for key, value in vars(package.models).items() if key.startswith(prefix)]
    properties = [v.fget for v in vars(type(envelope)).values() if isinstance(v, property)]
    return [predicate(envelope) for predicate in functions or properties]


def outcome(trial):
    package = importlib.import_module(trial["Package"])
    kind = package.KINDS[trial["Kind"]]
    try:
        envelope = kind.decode(trial["Text"])
    except package.runtime.Refusal as refusal:
        return {"Problems": [problem._asdict() for problem in refusal.problems]}
    try:
        dumped = envelope.model_dump_json()
    except pydantic.ValidationError as error:
        return {"DumpError": str(error)}
    return {
        "Dumped": dumped,
        "Success": kind.claims_success(envelope),
        "Predicates": predicates(package, trial["Kind"], envelope),
    }


trials = json.load(sys.stdin)
json.dump([outcome(trial) for trial in trials], sys.stdout)

# Every model must be able to describe itself, or no agent framework could use it.
for name in {trial["Package"] for trial in trials}:
    models = importlib.import_module(name).models
    # pydantic takes the key $ref for a reference even inside a default.
    if '"$ref": ' in inspect.getsource(models):
        continue
    for model in vars(models).values():
        if isinstance(model, type) and issubclass(model, pydantic.BaseModel):
            json.dumps(model.model_json_schema())
