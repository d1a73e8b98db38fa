<?xml version="1.0"?>
<configuration>
  <property><name>dfs.replication</name><value>2</value></property>
  <property><name>dfs.block.access.token.enable</name><value>true</value></property>
  <property><name>dfs.datanode.ipc.address</name><value>localhost:0</value></property>
  <property><name>dfs.datanode.http.address</name><value>localhost:0</value></property>

  <property><name>dfs.ha.namenodes.cluster</name><value>nn0,nn1</value></property>
  <property><name>dfs.namenode.rpc-address.cluster.nn0</name><value>localhost:9000</value></property>
  <property><name>dfs.namenode.rpc-address.cluster.nn1</name><value>localhost:9001</value></property>
  <property><name>dfs.namenode.http-address.cluster.nn0</name><value>localhost:9870</value></property>
  <property><name>dfs.namenode.http-address.cluster.nn1</name><value>localhost:9871</value></property>
  <property><name>dfs.namenode.shared.edits.dir</name><value>file://${hadoop.tmp.dir}/edits</value></property>
  <property><name>dfs.client.failover.proxy.provider.cluster</name><value>org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider</value></property>

  <!-- Small blocks, so that test files have several; and no long waits. -->
  <property><name>dfs.blocksize</name><value>${env.HADOOP_BLOCK_SIZE:-4194304}</value></property>
  <property><name>dfs.client.block.write.locateFollowingBlock.initial.delay.ms</name><value>20</value></property>
  <property><name>dfs.heartbeat.interval</name><value>1</value></property>
  <property><name>dfs.namenode.safemode.threshold-pct</name><value>0.9</value></property>
  <property><name>dfs.namenode.safemode.extension</name><value>0</value></property>
  <property><name>dfs.namenode.redundancy.considerLoad</name><value>false</value></property>
</configuration>
