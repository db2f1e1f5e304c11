<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="4" failures="1" errors="1" time="3.254">
  <testsuite name="undefined" errors="0" failures="0" skipped="1" timestamp="2026-12-26T21:53:36" time="1.469" tests="1">
    <testcase classname=" is &quot;skipped&quot; #1" name=" is &quot;skipped&quot; #1" time="0">
      <skipped/>
    </testcase>
    <testcase classname=" is to do" name=" is to do" time="0">
    </testcase>
  </testsuite>
  <testsuite name="test/broken.test.js" errors="1" failures="0" skipped="0" timestamp="1970-01-01T00:00:00" time="0" tests="0">
    <testcase classname="Test suite failed to run" name="test/broken.test.js" time="0">
      <error>  ● Test suite failed to run

    Cannot find module &apos;missing&apos; from &apos;test/broken.test.js&apos;

    &gt; 1 | require(&quot;missing&quot;);
        | ^
      2 |

      at Resolver._throwModNotFoundError (node_modules/jest-resolve/build/index.js:1031:11)
      at Object.require (test/broken.test.js:1:1)
</error>
    </testcase>
    <testcase classname="Test suite failed to run" name="test/broken.test.js" time="0">
      <failure>{&quot;code&quot;:&quot;MODULE_NOT_FOUND&quot;,&quot;hint&quot;:&quot;&quot;,&quot;requireStack&quot;:[&quot;/project/test/broken.test.js&quot;],&quot;siblingWithSimilarExtensionFound&quot;:false,&quot;moduleName&quot;:&quot;missing&quot;,&quot;_originalMessage&quot;:&quot;Cannot find module &apos;missing&apos; from &apos;test/broken.test.js&apos;&quot;}</failure>
    </testcase>
  </testsuite>
  <testsuite name="discount" errors="0" failures="1" skipped="0" timestamp="2026-12-26T21:53:38" time="0.352" tests="2">
    <testcase classname="discount of a price takes nothing off" name="discount of a price takes nothing off" time="0.009">
    </testcase>
    <testcase classname="discount of a price takes half off" name="discount of a price takes half off" time="0.019">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 123
Received: -984
    at Object.toBe (/project/test/discount.test.js:6:60)
    at Promise.finally.completed (/project/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/project/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/project/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/project/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/project/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/project/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/project/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/project/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/project/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/project/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/project/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/project/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/project/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/project/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-26T21:53:38" time="0.312" tests="1">
    <testcase classname=" adds up" name=" adds up" time="0.016">
    </testcase>
  </testsuite>
</testsuites>