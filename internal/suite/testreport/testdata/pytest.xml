<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="2" failures="2" skipped="3" tests="14" time="0.321" timestamp="2026-12-30T23:57:49.151864+00:00"><testcase classname="" name="tests.test_broken" time="0.000"><error message="collection failure">ImportError while importing test module '/project/tests/test_broken.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
tests/test_broken.py:1: in &lt;module&gt;
    import missing
E   ModuleNotFoundError: No module named 'missing'</error></testcase><testcase classname="tests.test_discount.TestDiscount" name="test_takes_off[0-246]" time="0.001" /><testcase classname="tests.test_discount.TestDiscount" name="test_takes_off[50-123]" time="0.001"><failure message="assert -984.0 == 123&#10; +  where -984.0 = &lt;function discount at 0x7fb6649f6de0&gt;(246, 50)&#10; +    where &lt;function discount at 0x7fb6649f6de0&gt; = price.discount">self = &lt;test_discount.TestDiscount object at 0x7fb664a44850&gt;, percent = 50
want = 123

    @pytest.mark.parametrize("percent, want", [(0, 246), (50, 123)])
    def test_takes_off(self, percent, want):
&gt;       assert price.discount(246, percent) == want
E       assert -984.0 == 123
E        +  where -984.0 = &lt;function discount at 0x7fb6649f6de0&gt;(246, 50)
E        +    where &lt;function discount at 0x7fb6649f6de0&gt; = price.discount

tests/test_discount.py:9: AssertionError</failure></testcase><testcase classname="tests.test_odd" name="test_skipped" time="0.000"><skipped type="pytest.skip" message="unconditional skip">/project/tests/test_odd.py:12: unconditional skip</skipped></testcase><testcase classname="tests.test_odd" name="test_expected_to_fail" time="0.001"><skipped type="pytest.xfail" message="" /></testcase><testcase classname="tests.test_odd" name="test_passes_by_surprise" time="0.000" /><testcase classname="tests.test_odd" name="test_skips_a_subtest" time="0.004"><skipped type="pytest.skip" message="later">/project/tests/test_odd.py:31: later</skipped></testcase><testcase classname="tests.test_odd" name="test_teardown" time="0.001"><failure message="AssertionError: first&#10;assert False">leaky = None

    def test_teardown(leaky):
&gt;       assert False, "first"
E       AssertionError: first
E       assert False

tests/test_odd.py:35: AssertionError</failure></testcase><testcase classname="tests.test_odd" name="test_teardown" time="0.000"><error message="failed on teardown with &quot;OSError: still open&quot;">@pytest.fixture
    def leaky():
        yield
&gt;       raise OSError("still open")
E       OSError: still open

tests/test_odd.py:9: OSError</error></testcase><testcase classname="tests.test_odd" name="test_flaky" time="0.003" /><testcase classname="tests.test_odd" name="test_flaky" time="0.001" /><testcase classname="tests.test_total" name="test_total" time="0.000" /></testsuite></testsuites>