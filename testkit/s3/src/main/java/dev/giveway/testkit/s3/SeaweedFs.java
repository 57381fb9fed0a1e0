package dev.giveway.testkit.s3;

import dev.giveway.Environment;
import dev.giveway.s3.S3Storage;
import dev.giveway.storage.Storage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * SeaweedFS in a child process, on loopback ports, with one bucket. It runs the {@code weed} that
 * {@code GIVEWAY_WEED} names, or else the one on the {@code PATH}. Starting takes seconds.
 */
public final class SeaweedFs implements AutoCloseable {
  private static final String BUCKET = "lake";
  private static final String ACCESS_KEY = "testkey";
  private static final String SECRET_KEY = "testsecret";
  private static final Duration START_LIMIT = Duration.ofMinutes(2);

  private final Process process;
  private final String endpoint;
  private final S3Client client;
  private final Thread killer;
  private final AtomicInteger tables = new AtomicInteger();

  private SeaweedFs(Process process, int port) {
    this.process = process;
    this.killer = new Thread(process::destroyForcibly);
    Runtime.getRuntime().addShutdownHook(killer);
    this.endpoint = "http://127.0.0.1:" + port;
    this.client =
        S3Client.builder()
            .endpointOverride(URI.create(endpoint))
            .region(Region.US_EAST_1)
            .credentialsProvider(
                StaticCredentialsProvider.create(
                    AwsBasicCredentials.create(ACCESS_KEY, SECRET_KEY)))
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .serviceConfiguration(s3 ->
                s3.chunkedEncodingEnabled(false)
                    .expectContinueEnabled(false)
                    .pathStyleAccessEnabled(true))
            .overrideConfiguration(
                settings -> settings.retryStrategy(AwsRetryStrategy.doNotRetry()))
            .build();
  }

  /** Starts a server that keeps its data and {@code weed.log} in a directory, and waits for it. */
  public static SeaweedFs start(Path directory) throws IOException {
    Files.writeString(
        Files.createDirectories(directory).resolve("s3.json"),
        """
        {"identities": [{"name": "test", "credentials": [{"accessKey": "%s", "secretKey": "%s"}],
                         "actions": ["Admin", "Read", "Write", "List"]}]}
        """
            .formatted(ACCESS_KEY, SECRET_KEY));
    // A new master that adds more than one volume holds every write up for its first 15 seconds.
    Files.writeString(directory.resolve("master.toml"), "[master.volume_growth]\ncopy_1 = 1\n");
    String weed = System.getenv().getOrDefault("GIVEWAY_WEED", "weed");
    List<String> command =
        new ArrayList<>(
            List.of(
                weed,
                "server",
                "-dir=.",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=256",
                "-volume.max=64",
                "-volume.minFreeSpace=0",
                "-s3",
                "-s3.config=s3.json",
                "-s3.port.iceberg=0",
                "-filer.localSocket=f.sock",
                "-s3.localSocket=s.sock"));
    List<Integer> ports = freePorts(8);
    Iterator<Integer> next = ports.iterator();
    for (String part : List.of("s3", "master", "volume", "filer")) {
      command.add("-" + part + ".port=" + next.next());
      command.add("-" + part + ".port.grpc=" + next.next());
    }
    Path log = directory.resolve("weed.log");
    Process process;
    try {
      process =
          new ProcessBuilder(command)
              .directory(directory.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
    } catch (IOException e) {
      throw new IOException(
          "Could not run '"
              + weed
              + "'. Install SeaweedFS, and put weed on the PATH or its full path in GIVEWAY_WEED.",
          e);
    }
    SeaweedFs server = new SeaweedFs(process, ports.get(0));
    server.awaitBucket(log);
    return server;
  }

  static List<Integer> freePorts(int count) throws IOException {
    Set<Integer> ports = new LinkedHashSet<>();
    while (ports.size() < count) {
      try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        ports.add(free.getLocalPort());
      }
    }
    return List.copyOf(ports);
  }

  private void awaitBucket(Path log) throws IOException {
    Environment time = Environment.system();
    Duration deadline = time.elapsed().plus(START_LIMIT);
    while (true) {
      try {
        if (client.listBuckets().buckets().isEmpty()) {
          client.createBucket(bucket -> bucket.bucket(BUCKET));
        }
        client.putObject(put -> put.bucket(BUCKET).key("ready"), RequestBody.fromString("yes"));
        return;
      } catch (SdkException e) {
        if (!process.isAlive() || time.elapsed().compareTo(deadline) > 0) {
          close();
          throw new IOException("SeaweedFS did not start:\n" + Files.readString(log), e);
        }
        time.sleep(Duration.ofMillis(200));
      }
    }
  }

  /** A location that has not been used. */
  public String newTableLocation() {
    return "s3://" + BUCKET + "/table-" + tables.incrementAndGet();
  }

  /** A client for what {@link Storage} does not show, such as versions and uploads. */
  public S3Client getClient() {
    return client;
  }

  /** Opens a location in this process. */
  public Storage open(String location) {
    return new S3Storage(client, location);
  }

  /** The variables with which {@code Storages.open} in a child process reaches only this server. */
  public Map<String, String> getEnvironmentVariables() {
    return Map.of(
        "AWS_ENDPOINT_URL", endpoint,
        "AWS_ENDPOINT_URL_S3", endpoint,
        "AWS_REGION", Region.US_EAST_1.id(),
        "AWS_ACCESS_KEY_ID", ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY", SECRET_KEY,
        "AWS_EC2_METADATA_DISABLED", "true");
  }

  @Override
  public void close() {
    client.close();
    process.destroyForcibly().onExit().join();
    Runtime.getRuntime().removeShutdownHook(killer);
  }
}
