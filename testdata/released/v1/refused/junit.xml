<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="canonrun" tests="8" failures="0" errors="7" time="0.000">
  <testsuite name="canonrun" tests="1" failures="0" errors="1" time="0.000" skipped="0">
    <testcase classname="canonrun" name="ambient-flags" time="0.000">
      <error message="GOFLAGS holds -run=X, which can select, replace or skip tests or checks" type="ambient-flags">GOFLAGS holds -run=X, which can select, replace or skip tests or checks&#xA;Unset it (`go env -u` clears a stored value), and give canonrun its own flag where you mean it.</error>
    </testcase>
  </testsuite>
  <testsuite name="example.com/shop" tests="7" failures="0" errors="6" time="0.000" skipped="1">
    <testcase classname="example.com/shop" name="TestBreaks" time="0.000" file="shop_test.go" line="17">
      <error message="not-run" type="not-run">not-run</error>
    </testcase>
    <testcase classname="example.com/shop" name="TestCards" time="0.000" file="shop_test.go" line="33">
      <error message="not-run" type="not-run">not-run</error>
    </testcase>
    <testcase classname="example.com/shop" name="TestFlickers" time="0.000" file="shop_test.go" line="23">
      <error message="not-run" type="not-run">not-run</error>
    </testcase>
    <testcase classname="example.com/shop" name="TestOnWindows" time="0.000" file="shop_windows_test.go" line="5">
      <skipped message="excluded: it is built only on windows/amd64, windows/arm64" type="excluded">excluded: it is built only on windows/amd64, windows/arm64</skipped>
    </testcase>
    <testcase classname="example.com/shop" name="TestPaysBack" time="0.000" file="shop_test.go" line="11">
      <properties>
        <property name="requirements" value="PAY-1"></property>
      </properties>
      <error message="not-run" type="not-run">not-run</error>
    </testcase>
    <testcase classname="example.com/shop" name="TestReplica" time="0.000" file="shop_test.go" line="15">
      <error message="not-run" type="not-run">not-run</error>
    </testcase>
    <testcase classname="example.com/shop" name="cards.TestVisa" time="0.000" file="shop_test.go" line="31">
      <properties>
        <property name="requirements" value="PAY-2"></property>
      </properties>
      <error message="not-run" type="not-run">not-run</error>
    </testcase>
  </testsuite>
</testsuites>
