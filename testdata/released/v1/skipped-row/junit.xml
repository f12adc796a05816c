<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="canonrun" tests="1" failures="0" errors="0" time="0.000">
  <testsuite name="example.com/shop" tests="1" failures="0" errors="0" time="0.000" skipped="0">
    <testcase classname="example.com/shop" name="TestRefund" time="0.000" file="pay_test.go" line="5">
      <properties>
        <property name="requirements" value="PAY-1"></property>
      </properties>
    </testcase>
  </testsuite>
</testsuites>
