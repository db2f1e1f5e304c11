<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="" tests="4" assertions="2" errors="1" warnings="0" failures="1" skipped="1" time="0.020994">
    <testsuite name="unit" tests="4" assertions="2" errors="1" warnings="0" failures="1" skipped="1" time="0.020994">
      <testsuite name="Shop\DiscountTest" file="/project/tests/DiscountTest.php" tests="2" assertions="2" errors="0" warnings="0" failures="1" skipped="0" time="0.016403">
        <testsuite name="Shop\DiscountTest::testTakesOff" tests="2" assertions="2" errors="0" warnings="0" failures="1" skipped="0" time="0.016403">
          <testcase name="testTakesOff with data set #0" class="Shop\DiscountTest" classname="Shop.DiscountTest" file="/project/tests/DiscountTest.php" line="8" assertions="1" time="0.016041"/>
          <testcase name="testTakesOff with data set #1" class="Shop\DiscountTest" classname="Shop.DiscountTest" file="/project/tests/DiscountTest.php" line="8" assertions="1" time="0.000362">
            <failure type="PHPUnit\Framework\ExpectationFailedException">Shop\DiscountTest::testTakesOff with data set #1 (50, 123)
Failed asserting that -984 matches expected 123.

/project/tests/DiscountTest.php:8</failure>
          </testcase>
        </testsuite>
      </testsuite>
      <testsuite name="OddTest" file="/project/tests/OddTest.php" tests="2" assertions="0" errors="1" warnings="0" failures="0" skipped="1" time="0.004591">
        <testcase name="testIsSkipped" class="OddTest" classname="OddTest" file="/project/tests/OddTest.php" line="3" assertions="0" time="0.004543">
          <skipped/>
        </testcase>
        <testcase name="testIsRisky" class="OddTest" classname="OddTest" file="/project/tests/OddTest.php" line="4" assertions="0" time="0.000049">
          <error type="PHPUnit\Framework\RiskyTestError">OddTest::testIsRisky
This test did not perform any assertions

/project/tests/OddTest.php:4</error>
        </testcase>
      </testsuite>
    </testsuite>
  </testsuite>
</testsuites>
