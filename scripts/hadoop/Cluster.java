import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/** Runs the daemons of HDFS, YARN and MapReduce in one JVM, and prints "ready" once they serve. */
public final class Cluster {
  public static void main(String[] args) {
    try {
      start();
    } catch (Exception | LinkageError e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private static void start() throws Exception {
    var ready = System.out;
    System.setOut(System.err);
    DefaultMetricsSystem.setMiniClusterMode(true);

    NameNode.format(new HdfsConfiguration());
    var nameNode = new NameNode(new HdfsConfiguration());
    DataNode.createDataNode(new String[0], new HdfsConfiguration());

    var resourceManager = new ResourceManager();
    resourceManager.init(new YarnConfiguration());
    resourceManager.start();
    var nodeManager = new NodeManager();
    nodeManager.init(new YarnConfiguration());
    nodeManager.start();

    while (nameNode.getNamesystem().getNumLiveDataNodes() == 0
        || resourceManager.getResourceScheduler().getNumClusterNodes() == 0) {
      Thread.sleep(100);
    }
    var history = new JobHistoryServer();
    history.init(new JobConf());
    history.start();
    ready.println("ready");
  }
}
