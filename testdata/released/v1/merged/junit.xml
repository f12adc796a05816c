<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="canonrun" tests="7" failures="0" errors="0" time="0.000">
  <testsuite name="example.com/shop" tests="7" failures="0" errors="0" time="0.000" skipped="2">
    <testcase classname="example.com/shop" name="TestBreaks" time="0.000" file="shop_test.go" line="17"></testcase>
    <testcase classname="example.com/shop" name="TestCards" time="0.000" file="shop_test.go" line="33"></testcase>
    <testcase classname="example.com/shop" name="TestFlickers" time="0.000" file="shop_test.go" line="23"></testcase>
    <testcase classname="example.com/shop" name="TestOnWindows" time="0.000" file="shop_windows_test.go" line="5">
      <skipped message="excluded: ran nowhere: it is built only on windows/amd64, windows/arm64" type="excluded">excluded: ran nowhere: it is built only on windows/amd64, windows/arm64</skipped>
    </testcase>
    <testcase classname="example.com/shop" name="TestPaysBack" time="0.000" file="shop_test.go" line="11">
      <properties>
        <property name="requirements" value="PAY-1"></property>
      </properties>
    </testcase>
    <testcase classname="example.com/shop" name="TestReplica" time="0.000" file="shop_test.go" line="15">
      <skipped message="skipped: needs a second host" type="skipped">skipped: needs a second host</skipped>
    </testcase>
    <testcase classname="example.com/shop" name="cards.TestVisa" time="0.000" file="shop_test.go" line="31">
      <properties>
        <property name="requirements" value="PAY-2"></property>
      </properties>
    </testcase>
  </testsuite>
</testsuites>
