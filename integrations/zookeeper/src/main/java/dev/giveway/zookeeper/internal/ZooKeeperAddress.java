package dev.giveway.zookeeper.internal;

import dev.giveway.GivewayException;
import dev.giveway.lock.LockSecrets;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.zookeeper.common.PathUtils;

/** The parts of {@code zookeeper://host:port[,host:port]/path}. */
public record ZooKeeperAddress(String servers, String path) {
  public static final String SCHEME = "zookeeper";

  private static final Pattern ADDRESS = Pattern.compile(SCHEME + "://([^/]+)(/.*[^/])/?");
  private static final Pattern SERVER =
      Pattern.compile("(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?");
  private static final int MIN_CONNECT_MILLIS = 3_000;
  private static final int MAX_CONNECT_MILLIS = 15_000;
  private static final int RETRY_MILLIS = 100;

  /** Parses {@code address}. Error messages name its {@code purpose}, such as "lock". */
  public static ZooKeeperAddress parse(String address, String purpose) {
    Function<String, GivewayException> malformed =
        reason ->
            GivewayException.refused(
                "'"
                    + LockSecrets.maskAddress(address)
                    + "' is not a ZooKeeper "
                    + purpose
                    + ": "
                    + reason
                    + ". Write zookeeper://host:port,host:port/path.");
    if (address.matches("[^/]*//[^/]*@.*")) {
      throw malformed.apply("it takes no user name or password");
    }
    Matcher parts = ADDRESS.matcher(address);
    if (!parts.matches()) {
      throw malformed.apply("it needs a server and a path");
    }
    List<String> servers = Stream.of(parts.group(1).split(",", -1)).map(String::strip).toList();
    for (String server : servers) {
      Matcher host = SERVER.matcher(server);
      if (!host.matches() || (host.group(1) != null && Integer.parseInt(host.group(1)) > 65_535)) {
        throw malformed.apply("'" + server + "' is not a host and port");
      }
    }
    try {
      PathUtils.validatePath(parts.group(2));
    } catch (IllegalArgumentException e) {
      throw malformed.apply(String.valueOf(e.getMessage()));
    }
    return new ZooKeeperAddress(String.join(",", servers), parts.group(2));
  }

  /** Starts connecting a client, which the caller closes. */
  public CuratorFramework connect(Duration session) {
    int sessionMillis = (int) Math.min(session.toMillis(), Integer.MAX_VALUE / 100);
    CuratorFramework client =
        CuratorFrameworkFactory.builder()
            .connectString(servers)
            .ensembleTracker(false)
            .sessionTimeoutMs(Math.max(sessionMillis, MIN_CONNECT_MILLIS))
            .connectionTimeoutMs(
                Math.max(MIN_CONNECT_MILLIS, Math.min(sessionMillis, MAX_CONNECT_MILLIS)))
            .retryPolicy(new RetryOneTime(RETRY_MILLIS))
            .build();
    client.start();
    return client;
  }
}
