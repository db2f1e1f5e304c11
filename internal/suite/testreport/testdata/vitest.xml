<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="6" failures="2" errors="0" time="0.084401504">
    <testsuite name="test/broken.test.js" timestamp="2026-12-26T21:52:09.438Z" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="test/broken.test.js" name="test/broken.test.js" time="0">
            <failure message="Cannot find package &apos;missing&apos; imported from /project/test/broken.test.js" type="Error">
Error: Cannot find package &apos;missing&apos; imported from /project/test/broken.test.js
 ❯ test/broken.test.js:1:1

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { code: &apos;ERR_MODULE_NOT_FOUND&apos; }
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="test/discount.test.js" timestamp="2026-12-26T21:52:09.465Z" tests="2" failures="1" errors="0" skipped="0" time="0.070295417">
        <testcase classname="test/discount.test.js" name="discount &gt; of a price &gt; takes nothing off" time="0.020617479">
        </testcase>
        <testcase classname="test/discount.test.js" name="discount &gt; of a price &gt; takes half off" time="0.047234226">
            <failure message="expected -984 to be 123 // Object.is equality" type="AssertionError">
AssertionError: expected -984 to be 123 // Object.is equality

- Expected
+ Received

- 123
+ -984

 ❯ test/discount.test.js:6:60
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="test/odd.test.js" timestamp="2026-12-26T21:52:09.467Z" tests="2" failures="0" errors="0" skipped="2" time="0">
        <testcase classname="test/odd.test.js" name="is &quot;skipped&quot; #1" time="0">
            <skipped/>
        </testcase>
        <testcase classname="test/odd.test.js" name="is to do" time="0">
            <skipped/>
        </testcase>
    </testsuite>
    <testsuite name="test/total.test.js" timestamp="2026-12-26T21:52:09.476Z" tests="1" failures="0" errors="0" skipped="0" time="0.014106087">
        <testcase classname="test/total.test.js" name="adds up" time="0.002784719">
        </testcase>
    </testsuite>
</testsuites>
