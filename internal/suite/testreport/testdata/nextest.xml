<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="5" failures="1" errors="0" uuid="4a45eaba-d122-4f1b-9425-5f20bcd23db9" timestamp="2026-12-31T00:01:07.735+00:00" time="0.211">
    <testsuite name="price::discount" tests="1" disabled="0" errors="0" failures="1">
        <testcase name="of_a_price::takes_half_off" classname="price::discount" timestamp="2026-12-31T00:01:07.735+00:00" time="0.058">
            <failure message="thread &apos;of_a_price::takes_half_off&apos; (32453) panicked at tests/discount.rs:3:27" type="test failure with exit code 101">thread &apos;of_a_price::takes_half_off&apos; (32453) panicked at tests/discount.rs:3:27:
assertion `left == right` failed
  left: -984
 right: 123
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test of_a_price::takes_half_off ... FAILED

failures:

failures:
    of_a_price::takes_half_off

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.01s

</system-out>
            <system-err>
thread &apos;of_a_price::takes_half_off&apos; (32453) panicked at tests/discount.rs:3:27:
assertion `left == right` failed
  left: -984
 right: 123
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
    </testsuite>
    <testsuite name="price" tests="1" disabled="0" errors="0" failures="0">
        <testcase name="tests::takes_nothing_off" classname="price" timestamp="2026-12-31T00:01:07.740+00:00" time="0.094">
        </testcase>
    </testsuite>
    <testsuite name="price::odd" tests="2" disabled="0" errors="0" failures="0">
        <testcase name="panics" classname="price::odd" timestamp="2026-12-31T00:01:07.835+00:00" time="0.045">
        </testcase>
        <testcase name="flaky" classname="price::odd" timestamp="2026-12-31T00:01:07.877+00:00" time="0.057">
            <flakyFailure timestamp="2026-12-31T00:01:07.806+00:00" time="0.066" message="thread &apos;flaky&apos; (32457) panicked at tests/odd.rs:6:14" type="test failure with exit code 101">thread &apos;flaky&apos; (32457) panicked at tests/odd.rs:6:14:
assertion `left == right` failed
  left: &quot;1&quot;
 right: &quot;2&quot;
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
                <system-out>
running 1 test
test flaky ... FAILED

failures:

failures:
    flaky

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 2 filtered out; finished in 0.01s

</system-out>
                <system-err>
thread &apos;flaky&apos; (32457) panicked at tests/odd.rs:6:14:
assertion `left == right` failed
  left: &quot;1&quot;
 right: &quot;2&quot;
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
            </flakyFailure>
        </testcase>
    </testsuite>
    <testsuite name="price::total" tests="1" disabled="0" errors="0" failures="0">
        <testcase name="adds_up" classname="price::total" timestamp="2026-12-31T00:01:07.882+00:00" time="0.064">
        </testcase>
    </testsuite>
</testsuites>
