<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="canonrun" tests="5" failures="1" errors="1" time="0.000">
  <testsuite name="canonrun" tests="1" failures="0" errors="1" time="0.000" skipped="0">
    <testcase classname="canonrun" name="unverified-requirement requirements.md" time="0.000" file="requirements.md" line="5">
      <error message="PAY-2 is not verified: example.com/shop/pay.TestLimit is failed" type="unverified-requirement">PAY-2 is not verified: example.com/shop/pay.TestLimit is failed&#xA;Make its tests pass, link one with //canonrun:covers if it has none, or waive the requirement by its id.</error>
    </testcase>
  </testsuite>
  <testsuite name="example.com/shop/cart" tests="2" failures="0" errors="0" time="0.000" skipped="0">
    <testcase classname="example.com/shop/cart" name="TestEmpty" time="0.000" file="cart/cart_test.go" line="15">
      <properties>
        <property name="requirements" value="CART-3"></property>
      </properties>
    </testcase>
    <testcase classname="example.com/shop/cart" name="TestTotal" time="0.000" file="cart/cart_test.go" line="5">
      <properties>
        <property name="requirements" value="CART-2"></property>
      </properties>
    </testcase>
  </testsuite>
  <testsuite name="example.com/shop/pay" tests="2" failures="1" errors="0" time="0.000" skipped="0">
    <testcase classname="example.com/shop/pay" name="TestLimit" time="0.000" file="pay/pay_test.go" line="16">
      <properties>
        <property name="requirements" value="PAY-2"></property>
      </properties>
      <failure message="TestLimit failed" type="failed">TestLimit failed&#xA;    pay_test.go:18: the refund exceeds the charge&#xA;Rerun: canonrun --run &#39;^TestLimit$&#39; example.com/shop/pay</failure>
    </testcase>
    <testcase classname="example.com/shop/pay" name="TestRefund" time="0.000" file="pay/pay_test.go" line="9">
      <properties>
        <property name="requirements" value="PAY-1"></property>
      </properties>
    </testcase>
  </testsuite>
</testsuites>
