<?xml version="1.0"?>
<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
  <property><name>fs.defaultFS</name><value>hdfs://${dfs.nameservices}</value></property>
  <property><name>dfs.nameservices</name><value>cluster</value></property>
  <property><name>hadoop.tmp.dir</name><value>${env.HADOOP_SCRATCH}</value></property>

  <!-- hadoop.sh puts this file here if it is asked for Kerberos. -->
  <xi:include href="kerberos.xml"><xi:fallback/></xi:include>
</configuration>
