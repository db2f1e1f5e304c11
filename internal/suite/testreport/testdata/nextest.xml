<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="4" failures="1" errors="0" uuid="7b14be4c-2874-48f6-9603-629d08577f24" timestamp="2026-12-26T21:55:07.832+00:00" time="0.845">
    <testsuite name="price" tests="1" disabled="0" errors="0" failures="0">
        <testcase name="tests::takes_nothing_off" classname="price" timestamp="2026-12-26T21:55:07.848+00:00" time="0.064">
        </testcase>
    </testsuite>
    <testsuite name="price::discount" tests="1" disabled="0" errors="0" failures="1">
        <testcase name="of_a_price::takes_half_off" classname="price::discount" timestamp="2026-12-26T21:55:07.835+00:00" time="0.782">
            <failure message="thread &apos;of_a_price::takes_half_off&apos; (12263) panicked at tests/discount.rs:3:27" type="test failure with exit code 101">thread &apos;of_a_price::takes_half_off&apos; (12263) panicked at tests/discount.rs:3:27:
assertion `left == right` failed
  left: -984
 right: 123
stack backtrace:
   0: __rustc::rust_begin_unwind
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:689:5
   1: core::panicking::panic_fmt
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:80:14
   2: core::panicking::assert_failed_inner
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:439:17
   3: core::panicking::assert_failed::&lt;i32, i32&gt;
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:394:5
   4: discount::of_a_price::takes_half_off
             at ./tests/discount.rs:3:27
   5: discount::of_a_price::takes_half_off::{{closure}}
             at ./tests/discount.rs:3:24
   6: core::ops::function::FnOnce::call_once
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
   7: &lt;fn() -&gt; core::result::Result&lt;(), alloc::string::String&gt; as core::ops::function::FnOnce&lt;()&gt;&gt;::call_once
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.</failure>
            <system-out>
running 1 test
test of_a_price::takes_half_off ... FAILED

failures:

failures:
    of_a_price::takes_half_off

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.71s

</system-out>
            <system-err>
thread &apos;of_a_price::takes_half_off&apos; (12263) panicked at tests/discount.rs:3:27:
assertion `left == right` failed
  left: -984
 right: 123
stack backtrace:
   0: __rustc::rust_begin_unwind
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:689:5
   1: core::panicking::panic_fmt
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:80:14
   2: core::panicking::assert_failed_inner
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:439:17
   3: core::panicking::assert_failed::&lt;i32, i32&gt;
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:394:5
   4: discount::of_a_price::takes_half_off
             at ./tests/discount.rs:3:27
   5: discount::of_a_price::takes_half_off::{{closure}}
             at ./tests/discount.rs:3:24
   6: core::ops::function::FnOnce::call_once
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
   7: &lt;fn() -&gt; core::result::Result&lt;(), alloc::string::String&gt; as core::ops::function::FnOnce&lt;()&gt;&gt;::call_once
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.
</system-err>
        </testcase>
    </testsuite>
    <testsuite name="price::total" tests="1" disabled="0" errors="0" failures="0">
        <testcase name="adds_up" classname="price::total" timestamp="2026-12-26T21:55:08.618+00:00" time="0.058">
        </testcase>
    </testsuite>
    <testsuite name="price::odd" tests="1" disabled="0" errors="0" failures="0">
        <testcase name="flaky" classname="price::odd" timestamp="2026-12-26T21:55:08.603+00:00" time="0.074">
            <flakyFailure timestamp="2026-12-26T21:55:07.912+00:00" time="0.687" message="thread &apos;flaky&apos; (12280) panicked at tests/odd.rs:6:14" type="test failure with exit code 101">thread &apos;flaky&apos; (12280) panicked at tests/odd.rs:6:14:
assertion `left == right` failed
  left: &quot;1&quot;
 right: &quot;2&quot;
stack backtrace:
   0: __rustc::rust_begin_unwind
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:689:5
   1: core::panicking::panic_fmt
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:80:14
   2: core::panicking::assert_failed_inner
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:439:17
   3: core::panicking::assert_failed
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:394:5
   4: odd::flaky
             at ./tests/odd.rs:6:14
   5: odd::flaky::{{closure}}
             at ./tests/odd.rs:6:11
   6: core::ops::function::FnOnce::call_once
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
   7: &lt;fn() -&gt; core::result::Result&lt;(), alloc::string::String&gt; as core::ops::function::FnOnce&lt;()&gt;&gt;::call_once
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.
                <system-out>
running 1 test
test flaky ... FAILED

failures:

failures:
    flaky

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 1 filtered out; finished in 0.58s

</system-out>
                <system-err>
thread &apos;flaky&apos; (12280) panicked at tests/odd.rs:6:14:
assertion `left == right` failed
  left: &quot;1&quot;
 right: &quot;2&quot;
stack backtrace:
   0: __rustc::rust_begin_unwind
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:689:5
   1: core::panicking::panic_fmt
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:80:14
   2: core::panicking::assert_failed_inner
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:439:17
   3: core::panicking::assert_failed
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:394:5
   4: odd::flaky
             at ./tests/odd.rs:6:14
   5: odd::flaky::{{closure}}
             at ./tests/odd.rs:6:11
   6: core::ops::function::FnOnce::call_once
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
   7: &lt;fn() -&gt; core::result::Result&lt;(), alloc::string::String&gt; as core::ops::function::FnOnce&lt;()&gt;&gt;::call_once
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.
</system-err>
            </flakyFailure>
        </testcase>
    </testsuite>
</testsuites>
