<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="bun test" tests="10" assertions="7" failures="4" skipped="2" time="0.073487804">
  <testsuite name="test/odd.test.js" file="test/odd.test.js" tests="6" assertions="4" failures="2" skipped="2" time="0.017079229" timestamp="2026-12-31T00:09:59.922Z">
    <testcase name="is &quot;skipped&quot; #1" classname="" time="0" file="test/odd.test.js" line="3" assertions="0">
      <skipped />
    </testcase>
    <testcase name="is to do" classname="" time="0" file="test/odd.test.js" line="4" assertions="0">
      <skipped message="TODO" />
    </testcase>
    <testcase name="is flaky" classname="" time="0.000018" file="test/odd.test.js" line="5" assertions="1">
      <flakyFailure type="AssertionError" message="expect(received).toBe(expected)&#10;&#10;Expected: 2&#10;Received: 1&#10;">AssertionError: expect(received).toBe(expected)&#10;&#10;Expected: 2&#10;Received: 1&#10;&#10;</flakyFailure>
    </testcase>
    <testcase name="never passes" classname="" time="0.00003" file="test/odd.test.js" line="6" assertions="1">
      <failure type="AssertionError" message="expect(received).toBe(expected)&#10;&#10;Expected: 2&#10;Received: 1&#10;">AssertionError: expect(received).toBe(expected)&#10;&#10;Expected: 2&#10;Received: 1&#10;&#10;</failure>
      <rerunFailure type="AssertionError" message="expect(received).toBe(expected)&#10;&#10;Expected: 2&#10;Received: 1&#10;">AssertionError: expect(received).toBe(expected)&#10;&#10;Expected: 2&#10;Received: 1&#10;&#10;</rerunFailure>
    </testcase>
    <testcase name="has one name" classname="" time="0.000076" file="test/odd.test.js" line="7" assertions="1">
      <failure type="AssertionError" message="expect(received).toBe(expected)&#10;&#10;Expected: 1&#10;Received: 2&#10;">AssertionError: expect(received).toBe(expected)&#10;&#10;Expected: 1&#10;Received: 2&#10;&#10;</failure>
    </testcase>
    <testcase name="has one name" classname="" time="0.000006" file="test/odd.test.js" line="7" assertions="1" />
  </testsuite>
  <testsuite name="test/discount.test.js" file="test/discount.test.js" tests="2" assertions="2" failures="1" skipped="0" time="0.002812284" timestamp="2026-12-31T00:09:59.939Z">
    <testsuite name="discount" file="test/discount.test.js" line="3" tests="2" assertions="2" failures="1" skipped="0" time="0" timestamp="2026-12-31T00:09:59.939Z">
      <testsuite name="of a price" file="test/discount.test.js" line="4" tests="2" assertions="2" failures="1" skipped="0" time="0" timestamp="2026-12-31T00:09:59.939Z">
        <testcase name="takes nothing off" classname="of a price &gt; discount" time="0.000032" file="test/discount.test.js" line="5" assertions="1" />
        <testcase name="takes half off" classname="of a price &gt; discount" time="0.00006" file="test/discount.test.js" line="6" assertions="1">
          <failure type="AssertionError" message="expect(received).toBe(expected)&#10;&#10;Expected: 123&#10;Received: -984&#10;">AssertionError: expect(received).toBe(expected)&#10;&#10;Expected: 123&#10;Received: -984&#10;&#10;</failure>
        </testcase>
      </testsuite>
    </testsuite>
  </testsuite>
  <testsuite name="test/broken.test.js" file="test/broken.test.js" tests="1" assertions="0" failures="1" skipped="0" time="0.003778883" timestamp="2026-12-31T00:09:59.942Z">
    <testcase name="(unhandled error)" classname="" time="0" file="test/broken.test.js" assertions="0">
      <failure type="ResolveMessage" message="Cannot find module &apos;./missing.js&apos; from &apos;/project/test/broken.test.js&apos;">error: Cannot find module &apos;./missing.js&apos; from &apos;/project/test/broken.test.js&apos;&#10;</failure>
    </testcase>
  </testsuite>
  <testsuite name="test/total.test.js" file="test/total.test.js" tests="1" assertions="1" failures="0" skipped="0" time="0.002451659" timestamp="2026-12-31T00:09:59.946Z">
    <testcase name="adds up" classname="" time="0.000066" file="test/total.test.js" line="3" assertions="1" />
  </testsuite>
</testsuites>
