package dev.giveway.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.testkit.ManualEnvironment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.services.s3.S3Client;

/** A store on {@link FakeS3} that has passed its probe. Its retries take no real time. */
@Timeout(120)
abstract class FakeScenario {
  static final StoragePath FILE = StoragePath.of("a/file");
  static final StoragePath OTHER = StoragePath.of("a/other");

  final FakeS3 s3 = new FakeS3();
  final ManualEnvironment clock = new ManualEnvironment();
  final S3Client client =
      s3.client()
          .overrideConfiguration(settings -> settings.retryStrategy(AwsRetryStrategy.doNotRetry()))
          .build();
  final Storage storage = openStorage("s3://lake/trips");

  Storage openStorage(String location) {
    return new S3Storage(S3Location.parse(location), client, null, clock);
  }

  @BeforeEach
  void runProbe() {
    s3.clock = clock::now;
    storage.delete(FILE);
    s3.requests.clear();
  }

  @AfterEach
  void stopServer() {
    client.close();
    s3.close();
  }

  String readText(StoragePath file) {
    return new String(storage.read(file).orElseThrow(), UTF_8);
  }

  static byte[] toBytes(String text) {
    return text.getBytes(UTF_8);
  }
}
