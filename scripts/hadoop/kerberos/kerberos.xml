<?xml version="1.0"?>
<configuration>
  <property><name>hadoop.security.authentication</name><value>kerberos</value></property>
  <property><name>ignore.secure.ports.for.testing</name><value>true</value></property>
  <property><name>hadoop.http.authentication.kerberos.principal</name><value>HTTP/localhost@TEST</value></property>
  <property><name>hadoop.http.authentication.kerberos.keytab</name><value>${keytab}</value></property>
  <property><name>dfs.web.authentication.kerberos.principal</name><value>HTTP/localhost@TEST</value></property>

  <!-- The servers offer every protection, so that a test can ask for each. -->
  <property><name>hadoop.rpc.protection</name><value>authentication,integrity,privacy</value></property>
  <property><name>dfs.data.transfer.protection</name><value>authentication,integrity,privacy</value></property>
  <property><name>dfs.encrypt.data.transfer.cipher.suites</name><value>AES/CTR/NoPadding</value></property>

  <!-- A real cluster's nodes would have /etc/krb5.conf. -->
  <property><name>krb5</name><value>-Djava.security.krb5.conf=${env.HADOOP_SCRATCH}/conf/krb5.conf</value></property>
  <property><name>yarn.app.mapreduce.am.admin-command-opts</name><value>${krb5}</value></property>
  <property><name>mapreduce.admin.map.child.java.opts</name><value>${krb5}</value></property>
  <property><name>mapreduce.admin.reduce.child.java.opts</name><value>${krb5}</value></property>

  <!-- All the daemons share one JVM, and so one login. -->
  <property><name>principal</name><value>hadoop/_HOST@TEST</value></property>
  <property><name>keytab</name><value>${env.HADOOP_SCRATCH}/daemons.keytab</value></property>
  <property><name>dfs.namenode.kerberos.principal</name><value>${principal}</value></property>
  <property><name>dfs.namenode.keytab.file</name><value>${keytab}</value></property>
  <property><name>dfs.datanode.kerberos.principal</name><value>${principal}</value></property>
  <property><name>dfs.datanode.keytab.file</name><value>${keytab}</value></property>
  <property><name>yarn.resourcemanager.principal</name><value>${principal}</value></property>
  <property><name>yarn.resourcemanager.keytab</name><value>${keytab}</value></property>
  <property><name>yarn.nodemanager.principal</name><value>${principal}</value></property>
  <property><name>yarn.nodemanager.keytab</name><value>${keytab}</value></property>
  <property><name>mapreduce.jobhistory.principal</name><value>${principal}</value></property>
  <property><name>mapreduce.jobhistory.keytab</name><value>${keytab}</value></property>
</configuration>
