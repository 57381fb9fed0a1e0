package dev.giveway.hudi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.GivewayException;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.HudiKeys;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.lock.LockChoice;
import dev.giveway.storage.Storage;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.util.hash.HashID;
import org.apache.hudi.config.HoodieLockConfig;

/**
 * Resolves {@code hudi://class?key=value&...} to the locks that exclude the table's jobs.
 *
 * <p>Some providers name their lock after {@code hoodie.base.path} exactly as the job spelled it.
 * Unless the address gives that spelling, Giveway takes the lock of each usual one. A job holds
 * only one, and every Giveway process takes them in the same order, so there is no deadlock.
 */
final class HudiLockAddress {
  private static final String FILE_SYSTEM_PATH = HudiKeys.LOCK_PREFIX + "filesystem.path";
  private static final String PACKAGE = "org.apache.hudi.client.transaction.lock.";
  static final String ZOOKEEPER = PACKAGE + "ZookeeperBasedLockProvider";
  private static final String IMPLICIT_ZOOKEEPER =
      PACKAGE + "ZookeeperBasedImplicitBasePathLockProvider";
  private static final Pattern LOCATION =
      Pattern.compile("([a-z0-9+.-]+):(?://([^/]*))?(.*)", Pattern.DOTALL);

  /** The settings that name the lock, by the end of the provider's class name. */
  private static final Map<String, List<String>> NAME_KEYS =
      Map.of(
          ".ZookeeperBasedLockProvider", List.of("zookeeper.base_path", "zookeeper.lock_key"),
          ".HiveMetastoreBasedLockProvider",
              List.of("hivemetastore.database", "hivemetastore.table"),
          ".DynamoDBBasedLockProvider", List.of("dynamodb.table", "dynamodb.partition_key"),
          ".FileSystemBasedLockProvider", List.of("filesystem.path"));

  /** The arguments for one instance of a provider. */
  record Lock(String provider, Properties settings) {}

  private final String provider;
  private final String location;
  private final Map<String, String> given = new TreeMap<>();
  private final Properties settings = new TypedProperties();

  HudiLockAddress(String address, Storage table) {
    this.provider = LockChoice.parse(address).hudiProvider().orElseThrow();
    this.location = table.location();
    if (address.contains("?")) {
      for (String pair : address.substring(address.indexOf('?') + 1).split("&", -1)) {
        String[] parts = pair.split("=", 2);
        if (parts.length < 2) {
          throw GivewayException.refused(
              "Parameter %d of lock.provider is not key=value. Write & in a value as %%26."
                  .formatted(given.size() + 1));
        }
        given.put(parts[0], URLDecoder.decode(parts[1], UTF_8));
      }
    }
    Properties explicit = new Properties();
    table
        .read(TablePaths.PROPERTIES)
        .map(TableConfig::decode)
        .ifPresent(config -> explicit.putAll(config.properties()));
    explicit.put(HudiKeys.BASE_PATH, location);
    explicit.putAll(given);
    // Providers have no defaults of their own, and the default lock_key is the table's name.
    settings.putAll(HoodieLockConfig.newBuilder().fromProperties(explicit).build().getProps());
  }

  String getProvider() {
    return provider;
  }

  /** The locks to take, in order. Rejects an address that does not identify the jobs' lock. */
  List<Lock> listLocks() {
    if (provider.equals(IMPLICIT_ZOOKEEPER)) {
      // Hudi 1.2.1 normalizes the path before hashing it and 1.2.0 does not. The explicit provider
      // reaches the nodes of both.
      return listBasePaths().stream()
          .map(path ->
              createLock(
                  ZOOKEEPER,
                  Map.of(
                      HudiKeys.LOCK_PREFIX + "zookeeper.base_path",
                      "/tmp/" + HashID.generateXXHashAsString(path, HashID.Size.BITS_64),
                      HudiKeys.LOCK_PREFIX + "zookeeper.lock_key",
                      "lock_key")))
          .toList();
    } else if (provider.endsWith(".InProcessLockProvider")) {
      return listBasePaths().stream()
          .map(path -> createLock(provider, Map.of(HudiKeys.BASE_PATH, path)))
          .toList();
    } else if (isNamedByBasePath() && !given.containsKey(HudiKeys.BASE_PATH)) {
      throw reject(
          "is named after the table's path as the jobs spell it. Add %s=<that path> to lock.provider"
              .formatted(HudiKeys.BASE_PATH));
    }
    String directory = settings.getProperty(FILE_SYSTEM_PATH, "");
    if (provider.endsWith(".FileSystemBasedLockProvider")
        && directory.startsWith("/")
        && !location.startsWith("file:")) {
      throw reject(
          "has %s=%s, which depends on each job's default file system. Give a full URI in lock.provider"
              .formatted(FILE_SYSTEM_PATH, directory));
    }
    return List.of(new Lock(provider, settings));
  }

  /** Rejects a job whose settings name a lock that is not among {@link #listLocks}. */
  void requireSameLock(Properties job) {
    if (isNamedByBasePath()) {
      String path = job.getProperty(HudiKeys.BASE_PATH, "");
      if (!listBasePaths().contains(normalizeScheme(path))) {
        throw rejectJob(HudiKeys.BASE_PATH, path, listBasePaths());
      }
    }
    NAME_KEYS.forEach((suffix, keys) -> {
      for (String key : provider.endsWith(suffix) ? keys : List.<String>of()) {
        String actual = readLockName(job, key);
        String expected = readLockName(settings, key);
        if (!actual.equals(expected)) {
          throw rejectJob(HudiKeys.LOCK_PREFIX + key, actual, "'" + expected + "'");
        }
      }
    });
  }

  /** Ignores the spellings of a path that lead to the same file. */
  private static String readLockName(Properties properties, String key) {
    String value = Objects.toString(properties.get(HudiKeys.LOCK_PREFIX + key), "");
    return (HudiKeys.LOCK_PREFIX + key).equals(FILE_SYSTEM_PATH)
        ? value.replaceFirst("^[a-z0-9]+:(//[^/]*)?", "").replaceFirst("/+$", "")
        : value;
  }

  private boolean isNamedByBasePath() {
    return provider.contains("Implicit") || provider.endsWith(".InProcessLockProvider");
  }

  /** The spellings of the table's path, each with and without a trailing slash. */
  private SortedSet<String> listBasePaths() {
    List<String> spellings = new ArrayList<>(List.of(settings.getProperty(HudiKeys.BASE_PATH)));
    Matcher parts = LOCATION.matcher(location);
    if (!given.containsKey(HudiKeys.BASE_PATH) && parts.matches()) {
      String scheme = parts.group(1);
      String path = parts.group(3);
      if (scheme.equals("file") || scheme.equals("hdfs")) {
        String host = Objects.toString(parts.group(2), "").replaceFirst(":8020$", "");
        spellings.addAll(
            List.of(
                path, scheme + ":" + path, scheme + "://" + path, scheme + "://" + host + path));
        if (!host.isEmpty() && !host.contains(":")) {
          spellings.add(scheme + "://" + host + ":8020" + path);
        }
      } else if (scheme.startsWith("s3")) {
        spellings.add("s3://" + parts.group(2) + path);
        spellings.add("s3a://" + parts.group(2) + path);
      }
    }
    SortedSet<String> paths = new TreeSet<>();
    for (String spelling : spellings) {
      String path = normalizeScheme(spelling).replaceFirst("/$", "");
      paths.addAll(List.of(path, path + "/"));
    }
    return paths;
  }

  private String normalizeScheme(String path) {
    return provider.contains("Implicit") ? FSUtils.s3aToS3(path) : path;
  }

  private Lock createLock(String className, Map<String, String> overrides) {
    Properties merged = new TypedProperties();
    merged.putAll(settings);
    merged.putAll(overrides);
    return new Lock(className, merged);
  }

  private GivewayException rejectJob(String key, String actual, Object expected) {
    return reject(
        "would not exclude this job: the job has %s='%s', and Giveway uses %s. Change the job, or add its value to lock.provider"
            .formatted(key, actual, expected));
  }

  private GivewayException reject(String problem) {
    return GivewayException.refused("The lock %s of %s %s.".formatted(provider, location, problem));
  }
}
