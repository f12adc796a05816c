<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="canonrun" tests="2" failures="0" errors="0" time="0.000">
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
</testsuites>
