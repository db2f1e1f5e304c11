<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="/project/test/broken.test.js" time="0.462903" classname="test" failure="test failed">
		<failure type="testCodeFailure" message="test failed">
[Error: test failed] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: 'test failed', exitCode: 1, signal: null }
		</failure>
	</testcase>
	<testsuite name="discount" time="0.011590" disabled="0" errors="0" tests="1" failures="1" skipped="0">
		<testsuite name="of a price" time="0.007256" disabled="0" errors="0" tests="2" failures="1" skipped="0">
			<testcase name="takes nothing off" time="0.000815" classname="test"/>
			<testcase name="takes half off" time="0.004007" classname="test" failure="-984 == 123">
				<failure type="testCodeFailure" message="-984 == 123">
Error [ERR_TEST_FAILURE]: -984 == 123
    at async Promise.all (index 0)
    at async Promise.all (index 0) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: -984 == 123
      at TestContext.&lt;anonymous> (file:///project/test/discount.test.js:7:41)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Promise.all (index 0)
      at async Suite.run (node:internal/test_runner/test:1135:7)
      at async Promise.all (index 0)
      at async Suite.run (node:internal/test_runner/test:1135:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: -984,
    expected: 123,
    operator: '=='
  }
}
				</failure>
			</testcase>
		</testsuite>
	</testsuite>
	<testcase name="/project/test/exits.test.js" time="0.422602" classname="test"/>
	<testcase name="is &amp;quot;skipped&amp;quot; #1" time="0.001169" classname="test">
		<skipped type="skipped" message="true"/>
	</testcase>
	<testcase name="is to do" time="0.000675" classname="test" failure="not yet">
		<skipped type="todo" message="true"/>
		<failure type="testCodeFailure" message="not yet">
[Error [ERR_TEST_FAILURE]: not yet] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: not yet
      at TestContext.&lt;anonymous> (file:///project/test/odd.test.js:4:47)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: false,
    code: 'ERR_ASSERTION',
    actual: undefined,
    expected: undefined,
    operator: 'fail'
  }
}
		</failure>
	</testcase>
	<testsuite name="has subtests" time="0.022063" disabled="0" errors="0" tests="2" failures="1" skipped="0">
		<testcase name="passes" time="0.001348" classname="test"/>
		<testcase name="fails in color" time="0.000218" classname="test" failure="[31mred &lt;&amp;>[0m">
			<failure type="testCodeFailure" message="[31mred &lt;&amp;>[0m">
Error [ERR_TEST_FAILURE]: [31mred &lt;&amp;>[0m
    at TestContext.&lt;anonymous> (file:///project/test/odd.test.js:7:11) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: [31mred &lt;&amp;>[0m
      at TestContext.&lt;anonymous> (file:///project/test/odd.test.js:7:47)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.start (node:internal/test_runner/test:702:17)
      at TestContext.test (node:internal/test_runner/test:292:20)
      at TestContext.&lt;anonymous> (file:///project/test/odd.test.js:7:11)
      at async Test.run (node:internal/test_runner/test:797:9)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: false,
    code: 'ERR_ASSERTION',
    actual: undefined,
    expected: undefined,
    operator: 'fail'
  }
}
			</failure>
		</testcase>
	</testsuite>
	<testcase name="adds up" time="0.004783" classname="test"/>
	<!-- tests 10 -->
	<!-- suites 2 -->
	<!-- pass 4 -->
	<!-- fail 4 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 2375.106795 -->
</testsuites>
