<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="canonrun" tests="3" failures="0" errors="0" time="0.013">
  <testsuite name="example.com/specs" tests="3" failures="0" errors="0" time="0.013" skipped="0">
    <testcase classname="example.com/specs" name="Cart adds an item" time="0.000" file="cart_test.go" line="15"></testcase>
    <testcase classname="example.com/specs" name="Cart pays" time="0.003" file="cart_test.go" line="20"></testcase>
    <testcase classname="example.com/specs" name="TestSuite" time="0.010" file="cart_test.go" line="10"></testcase>
  </testsuite>
</testsuites>
