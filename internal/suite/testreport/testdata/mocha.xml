<testsuite name="Mocha Tests" tests="6" failures="0" errors="3" skipped="-1" timestamp="Thu, 31 Dec 2026 00:03:15 GMT" time="0.03">
<testcase classname="" name="is &#x22;skipped&#x22; #1" file="/project/test/odd.js" time="0"><skipped/></testcase>
<testcase classname="" name="prints" file="/project/test/odd.js" time="0.001"/>
<testcase classname="" name="adds up" file="/project/test/total.js" time="0"/>
<testcase classname="discount of a price" name="takes nothing off" file="/project/test/discount.js" time="0"/>
<testcase classname="discount of a price" name="takes half off" file="/project/test/discount.js" time="0.01"><failure>-984 == 123

      + expected - actual

      --984
      +123
      
AssertionError [ERR_ASSERTION]: -984 == 123
    at Context.&#x3C;anonymous&#x3E; (test/discount.js:6:39)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="with a database" name="&#x22;before all&#x22; hook for &#x22;saves&#x22;" file="/project/test/odd.js" time="0"><failure>no database
Error: no database
    at Context.&#x3C;anonymous&#x3E; (test/odd.js:4:24)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="with a leak" name="opens" file="/project/test/odd.js" time="0"/>
<testcase classname="with a leak" name="&#x22;after each&#x22; hook for &#x22;opens&#x22;" file="/project/test/odd.js" time="0"><failure>still open
Error: still open
    at Context.&#x3C;anonymous&#x3E; (test/odd.js:8:27)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
</testsuite>
