package dev.giveway.benchmarks.trial;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;

/** Stands between a system and an S3 server on loopback, and counts its HTTP requests. */
public final class S3Relay {
  /** The system property that names the server. Without it, tables are on local disk. */
  public static final String SERVER = "benchmark.s3";

  /** The system property in which the AWS SDK finds the relay. */
  public static final String ENDPOINT = "aws.endpointUrlS3";

  private static final Pattern REQUEST = Pattern.compile("(GET|HEAD|PUT|POST|DELETE) /");
  private static final int LONGEST_START = "DELETE /".length();

  private S3Relay() {}

  public static boolean isOn() {
    return System.getProperty(SERVER) != null;
  }

  /** Where a table is: in its directory, or under that directory's name in the bucket. */
  public static String location(Path table) {
    return isOn() ? "s3a://lake/" + table.getFileName() : table.toString();
  }

  /** Relays until the JVM ends. */
  static void start() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    int port = URI.create(System.getProperty(SERVER)).getPort();
    ServerSocket relay = new ServerSocket(0, 0, loopback);
    System.setProperty(ENDPOINT, "http://127.0.0.1:" + relay.getLocalPort());
    ExecutorService threads = Executors.newCachedThreadPool();
    threads.execute(() -> {
      try (relay) {
        while (true) {
          Socket client = relay.accept();
          Socket server = new Socket(loopback, port);
          threads.execute(() -> copy(client, server));
          threads.execute(() -> copy(server, client));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    });
  }

  /** Neither client sends a request before the last reply, so each one starts a read. */
  private static void copy(Socket from, Socket to) {
    byte[] buffer = new byte[1 << 16];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      InputStream in = from.getInputStream();
      for (int read = in.read(buffer); read > 0; read = in.read(buffer)) {
        if (REQUEST
            .matcher(new String(buffer, 0, Math.min(read, LONGEST_START), ISO_8859_1))
            .lookingAt()) {
          Meter.REQUESTS.increment();
        }
        to.getOutputStream().write(buffer, 0, read);
      }
    } catch (IOException closed) {
      // Either side may end the connection.
    }
  }
}
