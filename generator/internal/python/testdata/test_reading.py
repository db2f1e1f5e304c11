"""What decode and parse accept, and how they refuse."""

import json
import os
import pickle
import unittest
from pathlib import Path
from unittest import mock

import features
import migrated
import outdated
import phases
import shapes
import tour
import traps

ROOT = Path(__file__).absolute().parents[4]
BUILD = '{"status": "success", "summary": "s"%s}'


class Decode(unittest.TestCase):
    def refusal(self, decode, text):
        with self.assertRaises(ValueError) as caught:
            decode(text)
        return [(problem.path, problem.code) for problem in caught.exception.problems]

    def test_what_pydantic_alone_would_take(self):
        for rest, path, code in [
            (', "status": "fail"', "status", "duplicate_key"),
            (', "status"\n : "fail"', "status", "duplicate_key"),
            (', "\\u0073tatus": "fail"', "status", "duplicate_key"),
            (', "ignored": [{"a": 1, "a": 1}]', "ignored[0].a", "duplicate_key"),
            (', "ignored": 1, "ignored": "\\u003a"', "ignored", "duplicate_key"),
            (', "ignored": NaN', "", "syntax"),
            (', "ignored": "\\ud800"', "ignored", "syntax"),
            (', "ignored": ' + "[" * 256 + "]" * 256, "", "too_deep"),
            (', "ignored": ' + "[" * 100_000, "", "too_deep"),
            (', "ignored": "%s"' % ("x" * (16 << 20)), "", "too_large"),
        ]:
            with self.subTest(rest[:40]):
                self.assertEqual(self.refusal(phases.decode_build, BUILD % rest), [(path, code)])

    def test_a_flood_of_problems_is_only_counted(self):
        for count, last in [(1000, ("artifacts[99]", "type")), (100_001, ("", "too_many"))]:
            text = BUILD % f', "artifacts": {[0] * count}'
            self.assertEqual(self.refusal(phases.decode_build, text)[-1], last)

    def test_what_is_no_document(self):
        for text, code in [
            ("", "no_json"),
            ('{"status": "su', "cut_off"),
            ("\ufeff" + BUILD % "", "syntax"),
            (BUILD % "" + " x", "syntax"),
            (b'{"summary": "\xff"}', "syntax"),
            ("[]", "type"),
        ]:
            with self.subTest(text):
                self.assertEqual(self.refusal(phases.decode_build, text), [("", code)])

    def test_what_pydantic_alone_would_refuse(self):
        deep = ', "ignored": ' + "[" * 255 + "]" * 255
        self.assertEqual(phases.decode_build(BUILD % deep).summary, "s")
        for text, number in [
            ("3.0", 3),
            ("9223372036854775807.0", 2**63 - 1),
            ("0e99999999999", 0),
        ]:
            names = traps.decode_names('{"class": "", "from": ' + text + "}")
            self.assertEqual(names.from_, number)

    def test_a_default_hides_no_repeated_key(self):
        text = '{"tags": [], "points": [], "grid": [], "sparse": null, "open": {}%s}'
        features.decode_collections(text % "")
        for repeats in range(1, 5):
            refusal = self.refusal(features.decode_collections, text % (', "grid": []' * repeats))
            self.assertEqual(refusal, [("grid", "duplicate_key")])

    def test_paths_leave_out_the_names_of_members(self):
        document = json.loads(tour.migration_kind.prompt.split("```json")[1].split("```")[0])
        document["steps"] = [{"action": "run", "argv": [1], "run": 0}, {"action": "fly"}, {}]
        self.assertCountEqual(
            self.refusal(tour.decode_migration, json.dumps(document)),
            [
                ("steps[0].argv[0]", "type"),
                ("steps[0].run", "unknown_key"),
                ("steps[1].action", "enum"),
                ("steps[2].action", "missing"),
            ],
        )

    def test_the_cases_of_the_types(self):
        for line in (ROOT / "testdata/types/cases.jsonl").read_text("utf-8").splitlines():
            case = json.loads(line)
            decode = shapes.KINDS[case["kind"]].decode
            with self.subTest(line):
                if "problem" in case:
                    self.assertTrue(self.refusal(decode, json.dumps(case["document"])))
                else:
                    written = json.loads(decode(json.dumps(case["document"])).model_dump_json())
                    self.assertEqual(written, case.get("value", case["document"]))

    def test_members_that_look_alike_take_no_exponential_time(self):
        for innermost in ['"text"', "null"]:
            opening, closing = '{"left": ' * 60, ', "value": ""}' * 60
            text = '{"sum": ' + opening + '{"value": ' + innermost + "}" + closing + "}"
            if innermost == "null":
                self.assertEqual(self.refusal(shapes.decode_report, text)[-1][1], "type")
            else:
                self.assertIsInstance(shapes.decode_report(text).sum, shapes.SumText)

    def test_the_spelling_of_a_number_chooses_no_member(self):
        self.assertIsInstance(traps.decode_amount('{"value": 3.0}'), traps.AmountWhole)
        self.assertIsInstance(traps.decode_amount('{"value": 3.5}'), traps.AmountAny)

    def test_every_broken_rule_is_reported(self):
        text = '{"result": {"ok": false, "error": "e"}, "source": {"url": "ftp:"}}'
        refusal = self.refusal(shapes.decode_report, text)
        self.assertEqual(refusal, [("contact", "rule"), ("source.url", "rule")])

    def test_patterns_mean_what_they_do_in_the_schema(self):
        for key, good, bad in [
            ("ascii_only", "1a\u00a0", "\u0661a"),
            ("ascii_only", "1_", "1é"),
            ("at_the_end", "a", "a\n"),
            ("word", "égod", "goé"),
            ("either_case", "K~", "\u212a~"),
            ("letters", "日" * 40, "日" * 41),
            ("many_letters", "é" * 500, "é\n"),
        ]:
            with self.subTest(key):
                self.assertEqual(getattr(traps.decode_patterns(json.dumps({key: good})), key), good)
                refusal = self.refusal(traps.decode_patterns, json.dumps({key: bad}))
                self.assertEqual(refusal, [(key, "pattern")])

    def test_an_outdated_stamp_is_refused(self):
        self.assertEqual(outdated.decode_review('{"stamp": "0.11.0"}').stamp, "0.11.0")
        for stamp, code in [("0.9.0", "version"), ("1.0.0", "newer_version")]:
            refusal = self.refusal(outdated.decode_review, json.dumps({"stamp": stamp}))
            self.assertEqual(refusal, [("stamp", code)])

    def test_a_refusal_reads_well_and_needs_no_program(self):
        with (
            mock.patch.dict(os.environ, ENVGEN="missing"),
            self.assertRaises(phases.Refusal) as caught,
        ):
            phases.decode_review(
                '{"status": "\\u001b[31m", "summary": "", "findings": [{"met": 1}]}'
            )
        refusal = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual(
            str(refusal).splitlines(),
            [
                "review refused:",
                "  status: got \"\\u001b[31m\"; expected 'success' or 'fail'",
                "  approved: this key is missing",
                "  findings[0].requirement: this key is missing",
                "  findings[0].met: got 1; expected a valid boolean",
            ],
        )
        self.assertIn("- approved: this key is missing\n", refusal.correction)
        self.assertIn(phases.review_kind.prompt, refusal.correction)


class Parse(unittest.TestCase):
    def test_extracts_and_repairs(self):
        reply = "Done.\n```json\n{status: 'success', summary: \"é\",}\n```"
        build = phases.parse_build(reply)
        self.assertEqual(build, phases.Build(status="success", summary="é"))
        self.assertTrue(phases.build_kind.claims_success(build))
        self.assertRaises(phases.Refusal, phases.parse_build, reply, repair=False)
        self.assertRaises(phases.Refusal, phases.parse_build, reply, cut_short=True)

    def test_a_migration_puts_only_its_own_kinds_out_of_date(self):
        self.assertEqual(migrated.parse_note('{"stamp": "1.0.0"}').stamp, "1.0.0")
        self.assertEqual(migrated.parse_review('{"stamp": "2.0.0"}').issues, [])
        with self.assertRaisesRegex(migrated.Refusal, "envgen migrate"):
            migrated.parse_review('{"stamp": "1.0.0", "findings": ["data loss"]}')

    def test_refuses_with_the_programs_words(self):
        with self.assertRaises(phases.Refusal) as caught:
            phases.parse_build("I am done.")
        self.assertEqual(caught.exception.problems[0].code, "no_json")
        self.assertIn("does not end with the build envelope", caught.exception.correction)

    def test_a_broken_program_is_no_refusal(self):
        for program in ["missing", "true", "false"]:
            with self.subTest(program), mock.patch.dict(os.environ, ENVGEN=program):
                self.assertRaises(phases.ProgramError, phases.parse_build, BUILD % "")
