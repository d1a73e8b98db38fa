<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
 <testsuite name="inmem" tests="4" failures="0" skipped="0">
  <properties>
   <property name="suite" value="1"></property>
   <property name="version" value="v0.1.0"></property>
  </properties>
  <testcase classname="inmem" name="core/few"></testcase>
  <testcase classname="inmem" name="core/one-row"></testcase>
  <testcase classname="inmem" name="core/ties-not-by-id"></testcase>
  <testcase classname="inmem" name="text/nul-bytes"></testcase>
 </testsuite>
 <testsuite name="mine" tests="5" failures="2" skipped="2">
  <properties>
   <property name="suite" value="1"></property>
   <property name="version" value="mine &lt;1.0&gt; | beta"></property>
  </properties>
  <testcase classname="mine" name="declarations">
   <failure message="the known failure &#34;typo&#34; matches no case within its features"></failure>
  </testcase>
  <testcase classname="mine" name="core/few">
   <failure message="tie order">tie order: rows with equal keys are not in input order; the first difference is at row 1&#xA;output (-want +got):&#xA;      []row{&#xA;    - &#x9;&#34;-2\t1182137\n&#34;,&#xA;    + &#x9;&#34;-2\t1003677\n&#34;,&#xA;    - &#x9;&#34;-2\t1546411\n&#34;,&#xA;    + &#x9;&#34;-2\t1007241\n&#34;,&#xA;    - &#x9;&#34;-2\t1791900\n&#34;,&#xA;    + &#x9;&#34;-2\t1007693\n&#34;,&#xA;      }&#xA;shrunk to 2 rows:&#xA;    9988065&#x9;0&#xA;    1003903&#x9;0&#xA;its output (-want +got):&#xA;      []row{&#xA;    - &#x9;&#34;0\t9988065\n&#34;,&#xA;    + &#x9;&#34;0\t1003903\n&#34;,&#xA;    - &#x9;&#34;0\t1003903\n&#34;,&#xA;    + &#x9;&#34;0\t9988065\n&#34;,&#xA;      }&#xA;rerun: onesort conform --engine-file &#39;mine.toml&#39; --run &#39;^core/few$&#39;&#xA;</failure>
  </testcase>
  <testcase classname="mine" name="core/one-row"></testcase>
  <testcase classname="mine" name="core/ties-not-by-id">
   <skipped message="known failure: sort compares whole rows"></skipped>
  </testcase>
  <testcase classname="mine" name="text/nul-bytes">
   <skipped message="needs bytes text-keys"></skipped>
  </testcase>
 </testsuite>
 <testsuite name="gone" tests="1" failures="1" skipped="0">
  <properties>
   <property name="suite" value="1"></property>
   <property name="version" value=""></property>
  </properties>
  <testcase classname="gone" name="installed">
   <failure message="gone is not installed: its version command gave exit status 127"></failure>
  </testcase>
 </testsuite>
</testsuites>
