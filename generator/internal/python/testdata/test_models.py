"""The models as a program builds, writes and hands them on."""

import json
import unittest

import phases
import pydantic
import shapes
import traps
import workflow
from pydantic_ai import Agent, UnexpectedModelBehavior
from pydantic_ai.models.test import TestModel as ScriptedModel


class Writing(unittest.TestCase):
    def test_keys_are_the_wires_and_absent_stays_absent(self):
        defaults = {"class": "c", "schema": "s", "model_config": "", "str": "", "list": []}
        for model, more in [
            (traps.Names(class_="c"), {}),
            (traps.Names(class_="c", json_=None, head_sha="f"), {"head-sha": "f"}),
            (traps.Names(class_="c", from_=None), {"from": None}),
            (traps.decode_names('{"class": "c", "class_": 1}'), {"class_": 1}),
            (traps.decode_names('{"class": "c", "model_dump": 1}'), {"model_dump": 1}),
        ]:
            self.assertEqual(json.loads(model.model_dump_json()), defaults | more)
            held = pydantic.TypeAdapter(list[traps.Names]).dump_json([model])
            self.assertEqual(json.loads(held), [defaults | more])

    def test_a_python_name_is_no_key(self):
        self.assertRaises(ValueError, traps.decode_names, '{"class_": "c"}')
        self.assertRaises(ValueError, traps.decode_import, '{"in_": {}}')
        self.assertRaises(ValueError, traps.Names.model_validate, {"class": "c", "json": None})

    def test_an_invalid_change_is_not_written(self):
        build = phases.Build(status="success", summary="s")
        build.changed_files.append(1)
        self.assertRaises(pydantic.ValidationError, build.model_dump_json)
        self.assertEqual(phases.Build(status="success", summary="s").changed_files, [])

    def test_the_kind_has_its_texts(self):
        self.assertEqual(phases.build_kind.schema["required"], ["status", "summary"])
        self.assertIn("exactly one fenced json block", workflow.turn_kind.system_prompt)
        self.assertIn("HALT", workflow.STATE_TERMINAL)


class PydanticAI(unittest.TestCase):
    def test_a_model_is_an_output_type(self):
        for model in [phases.Build, phases.Review, traps.Names, shapes.Report]:
            with self.subTest(model.__name__):
                output = Agent(ScriptedModel(), output_type=model).run_sync("Go.").output
                self.assertIsInstance(output, model)

    def test_a_model_with_rules_is_an_output_type(self):
        example = json.loads(workflow.turn_kind.prompt.split("```json")[1].split("```")[0])
        agent = Agent(ScriptedModel(custom_output_args=example), output_type=workflow.Turn)
        self.assertEqual(agent.run_sync("Go.").output.model_dump(), example)

    def test_the_agent_is_shown_the_docs(self):
        scripted = ScriptedModel()
        Agent(scripted, output_type=phases.Build).run_sync("Go.")
        schema = scripted.last_model_request_parameters.output_tools[0].parameters_json_schema
        self.assertEqual(schema["properties"]["status"]["enum"], ["success", "fail"])
        self.assertIn("one sentence", schema["properties"]["summary"]["description"])

    def test_a_union_is_an_output_type(self):
        output = Agent(ScriptedModel(), output_type=shapes.Answer).run_sync("Go.").output
        self.assertIsInstance(output, shapes.AnswerDone | shapes.AnswerFailed)

    def test_a_broken_rule_is_refused(self):
        failure = {"result": {"ok": False, "error": "e"}}
        agent = Agent(ScriptedModel(custom_output_args=failure), output_type=shapes.Report)
        with self.assertRaises(UnexpectedModelBehavior) as caught:
            agent.run_sync("Go.")
        self.assertIn("failure_has_a_contact", str(caught.exception.__cause__))
