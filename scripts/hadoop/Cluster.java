import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Callable;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/**
 * Runs two NameNodes, three DataNodes, two NodeManagers and the other daemons of YARN and MapReduce
 * in one JVM, and prints "ready" once they serve.
 *
 * <p>Tests then make trouble by sending a line to localhost:9999, which answers "ok" when it is
 * done: {@code stop-datanode N}, {@code start-datanode N} (N is 0 to 2, and the node listens on
 * port 9860+N), or {@code failover}.
 */
public final class Cluster {
  private final NameNode[] nameNodes = new NameNode[2];
  private final DataNode[] dataNodes = new DataNode[3];
  private int active;

  public static void main(String[] args) {
    try {
      var ready = System.out;
      System.setOut(System.err);
      new Cluster().run(ready);
    } catch (Exception | LinkageError e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private void run(PrintStream ready) throws Exception {
    DefaultMetricsSystem.setMiniClusterMode(true);
    startHdfs();
    openToUsers();
    startYarn();
    try (var server = new ServerSocket(9999, 0, InetAddress.getLoopbackAddress())) {
      ready.println("ready");
      while (true) {
        try (var socket = server.accept()) {
          var in = new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8);
          obey(new BufferedReader(in).readLine().split(" "));
          socket.getOutputStream().write("ok".getBytes(StandardCharsets.UTF_8));
        }
      }
    }
  }

  private void obey(String[] command) throws Exception {
    switch (command[0]) {
      case "stop-datanode" -> dataNodes[Integer.parseInt(command[1])].shutdown();
      case "start-datanode" -> {
        startDataNode(Integer.parseInt(command[1]));
        awaitDataNodes();
      }
      case "failover" -> {
        nameNodes[active].stop();
        nameNodes[active] = new NameNode(nameNodeConf(active));
        active = 1 - active;
        activate();
      }
      default -> throw new IllegalArgumentException(command[0]);
    }
  }

  private void startHdfs() throws Exception {
    NameNode.format(nameNodeConf(0));
    FileUtils.copyDirectory(new File(folder("name0")), new File(folder("name1")));
    for (int i = 0; i < nameNodes.length; i++) {
      nameNodes[i] = new NameNode(nameNodeConf(i));
    }
    activate();
    for (int i = 0; i < dataNodes.length; i++) {
      startDataNode(i);
    }
    awaitDataNodes();
  }

  /** Lets users other than the daemons' own make folders, as with Kerberos there are such. */
  private static void openToUsers() throws IOException {
    var hdfs = FileSystem.get(new HdfsConfiguration());
    for (var dir = new Path("/tmp/hadoop-yarn/staging/history"); dir != null; dir = dir.getParent()) {
      FileSystem.mkdirs(hdfs, dir, FsPermission.getDirDefault());
    }
  }

  private static Configuration nameNodeConf(int i) {
    var conf = new HdfsConfiguration();
    conf.set("dfs.nameservice.id", "cluster");
    conf.set("dfs.ha.namenode.id", "nn" + i);
    conf.set("dfs.namenode.name.dir", "file://" + folder("name" + i));
    return conf;
  }

  private void activate() throws IOException {
    var request = new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER);
    nameNodes[active].getRpcServer().transitionToActive(request);
  }

  private void startDataNode(int i) throws IOException {
    var conf = new HdfsConfiguration();
    conf.set("dfs.datanode.address", "localhost:" + (9860 + i));
    conf.set("dfs.datanode.data.dir", folder("data" + i));
    dataNodes[i] = DataNode.createDataNode(new String[0], conf);
  }

  private void awaitDataNodes() throws Exception {
    for (var node : dataNodes) {
      await(() -> node.isDatanodeFullyStarted(true));
    }
    await(() -> nameNodes[active].getNamesystem().getNumLiveDataNodes() == dataNodes.length);
  }

  private static void startYarn() throws Exception {
    var resourceManager = new ResourceManager();
    resourceManager.init(new YarnConfiguration());
    resourceManager.start();
    for (int i = 0; i < 2; i++) {
      var conf = new YarnConfiguration();
      conf.set("yarn.nodemanager.local-dirs", folder("node" + i));
      conf.set("yarn.nodemanager.localizer.address", "localhost:" + (8040 + i));
      conf.set("yarn.nodemanager.webapp.address", "localhost:" + (8042 + i));
      conf.setInt("mapreduce.shuffle.port", 13562 + i);
      var nodeManager = new NodeManager();
      nodeManager.init(conf);
      nodeManager.start();
    }
    await(() -> resourceManager.getResourceScheduler().getNumClusterNodes() == 2);
    var history = new JobHistoryServer();
    history.init(new JobConf());
    history.start();
  }

  private static String folder(String name) {
    return System.getenv("HADOOP_SCRATCH") + "/" + name;
  }

  private static void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(100);
    }
  }
}
