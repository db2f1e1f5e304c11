"""The Python client, as installed from its wheel. run.sh starts this beside the example's spec."""

import asyncio
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import envgen
from tasks import Build, build_kind


def claim(*files, status="success"):
    return json.dumps({"status": status, "summary": "é 日", "changed_files": files})


class Client(unittest.TestCase):
    def setUp(self):
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" é")))
        self.trace = Path(self.enterContext(tempfile.TemporaryDirectory()), "trace.jsonl")
        subprocess.run(["git", "init", "--quiet", self.dir], check=True)

    def test_a_phase_goes_on_in_another_object(self):
        begun = envgen.begin(build_kind, "--help me", dir=self.dir)
        self.assertIn("--help me", begun.prompt)
        phase = envgen.Phase(build_kind, begun.id, self.dir)

        refused = phase.turn("Done.")
        self.assertEqual((bool(refused), refused.done, refused.envelope), (False, False, None))
        self.assertEqual(refused.problems[0].code, "no_json")

        caught = phase.turn(claim("a.txt"), number=2)
        self.assertEqual((caught.ok, caught.claims_success), (False, True))
        self.assertEqual([check.item for check in caught.gates[0].checks], ["a.txt"])
        self.assertEqual(phase.turn("A repeat is not judged.", number=2).gates, caught.gates)

        (self.dir / "a.txt").touch()
        passed = phase.turn(envgen.Reply(claim("a.txt"), input_tokens=7, cost_usd=1e-7))
        self.assertEqual((passed.ok, passed.reason, passed.turns), (True, "passed", 3))
        self.assertEqual(passed.envelope, Build.model_validate_json(claim("a.txt")))
        self.assertEqual(passed.json["usage"]["input_tokens"], 7)
        self.assertRaisesRegex(envgen.EnvgenError, "ended", phase.turn, claim())

    def test_a_false_claim_runs_out_of_corrections(self):
        turns = []

        def agent(turn):
            turns.append(turn.number)
            return claim("a.txt")

        result = envgen.run(envgen.UntypedKind(), "Go.", agent, dir=self.dir, gate_retries=1)
        self.assertEqual((result.ok, result.reason, turns), (False, "gates_failed", [1, 2]))
        self.assertEqual(result.envelope["changed_files"], ["a.txt"])

    def test_an_agent_that_raises_ends_the_phase_within_its_boundary(self):
        def agent(_turn):
            (self.dir / "stray.txt").touch()
            raise KeyError("a secret")

        with self.assertRaises(KeyError):
            envgen.run(build_kind, "Go.", agent, dir=self.dir, writes=[], trace=self.trace)
        self.assertFalse((self.dir / "stray.txt").exists())
        self.assertIn("the caller raised KeyError", self.trace.read_text("utf-8"))
        self.assertNotIn("a secret", self.trace.read_text("utf-8"))

    def test_abort_says_what_it_reverted(self):
        with envgen.begin(build_kind, "Go.", dir=self.dir, writes=["a,b.txt"]) as phase:
            for name in ["a,b.txt", "stray.txt"]:
                (self.dir / name).write_text("work")
            result = phase.abort()
        self.assertEqual((result.ok, result.reason), (False, "canceled"))
        self.assertEqual([(v.path, v.reverted) for v in result.boundary], [("stray.txt", True)])

    def test_a_coroutine_is_corrected(self):
        async def agent(turn):
            return claim() if turn.number > 1 else "Done."

        result = asyncio.run(envgen.run_async(build_kind, "Go.", agent, dir=self.dir))
        self.assertEqual((result.ok, result.turns), (True, 2))

    def test_canceling_aborts(self):
        async def agent(_turn):
            (self.dir / "stray.txt").touch()
            asyncio.current_task().cancel()
            await asyncio.Event().wait()

        with self.assertRaises(asyncio.CancelledError):
            asyncio.run(envgen.run_async(build_kind, "Go.", agent, dir=self.dir, writes=[]))
        self.assertFalse((self.dir / "stray.txt").exists())

    def test_what_is_no_verdict_is_an_error(self):
        for options, error, text in [
            ({"spec": "missing.yaml"}, envgen.EnvgenError, "missing.yaml"),
            ({"flags": ["--nope"]}, envgen.EnvgenError, "--nope"),
            ({"retries": 1}, TypeError, "retries"),
            ({"writes": "src/"}, TypeError, "lists"),
        ]:
            with self.subTest(text), self.assertRaisesRegex(error, text):
                envgen.begin(build_kind, "Go.", dir=self.dir, **options)
        with self.assertRaisesRegex(TypeError, "not NoneType"):
            envgen.run(build_kind, "Go.", lambda _turn: None, dir=self.dir)
        for program in ["missing", "true", "false"]:
            with self.subTest(program), mock.patch.dict(os.environ, ENVGEN=program):
                self.assertRaises(envgen.EnvgenError, envgen.begin, build_kind, "Go.")
