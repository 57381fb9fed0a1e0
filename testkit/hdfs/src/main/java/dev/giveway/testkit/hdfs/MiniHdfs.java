package dev.giveway.testkit.hdfs;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** A name node and one data node in this process, on loopback ports. Starting takes seconds. */
public final class MiniHdfs implements AutoCloseable {
  private final MiniDFSCluster cluster;
  private final AtomicInteger tables = new AtomicInteger();

  private MiniHdfs(MiniDFSCluster cluster) {
    this.cluster = cluster;
  }

  /** Starts a cluster that keeps its blocks in a directory, and waits until it serves. */
  public static MiniHdfs start(Path directory) throws IOException {
    return new MiniHdfs(
        new MiniDFSCluster.Builder(new Configuration(), directory.toFile())
            .numDataNodes(1)
            .build());
  }

  /** A client's settings, with this cluster as the default file system. */
  public Configuration getConfiguration() {
    return new Configuration(cluster.getConfiguration(0));
  }

  /** The cluster's URI, with no trailing slash. */
  public String location() {
    return "hdfs://127.0.0.1:" + cluster.getNameNodePort();
  }

  /** A location that has not been used, for {@code Storages.open}. */
  public String newTableLocation() {
    return location() + "/table-" + tables.incrementAndGet();
  }

  @Override
  public void close() {
    cluster.shutdown();
  }
}
