<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="canonrun" tests="2" failures="0" errors="0" time="0.000">
  <testsuite name="example.com/shop/pay" tests="2" failures="0" errors="0" time="0.000" skipped="0">
    <testcase classname="example.com/shop/pay" name="TestLimit" time="0.000" file="pay/pay_test.go" line="16">
      <properties>
        <property name="requirements" value="PAY-2"></property>
      </properties>
    </testcase>
    <testcase classname="example.com/shop/pay" name="TestRefund" time="0.000" file="pay/pay_test.go" line="9">
      <properties>
        <property name="requirements" value="PAY-1"></property>
      </properties>
    </testcase>
  </testsuite>
</testsuites>
