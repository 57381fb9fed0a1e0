package dev.giveway.zookeeper;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Map;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;

/** Starts ZooKeeper for a test. */
final class LoopbackZooKeeper {
  private LoopbackZooKeeper() {}

  /** Sessions can last from two to twenty ticks. */
  static TestingServer start(Path dir, int tickMillis) throws Exception {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    // A standalone server opens neither an election nor a quorum port.
    return new TestingServer(
        new InstanceSpec(
            dir.toFile(),
            port,
            0,
            0,
            false,
            1,
            tickMillis,
            0,
            Map.of("clientPortAddress", "127.0.0.1", "forceSync", "no"),
            "127.0.0.1"),
        true);
  }
}
