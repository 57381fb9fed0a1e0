package dev.giveway.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.GivewayException;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.storage.Storages;
import dev.giveway.table.Table;
import dev.giveway.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.services.s3.S3Client;

class OpeningTest extends FakeScenario {
  @ParameterizedTest
  @CsvSource({
    "s3a://lake/a b/50%20/, s3a://lake/a b/50%20",
    "S3://lake//trips, s3://lake/trips",
    "s3://lake/, s3://lake"
  })
  void theLocationKeepsItsSchemeAndHasNoEscapes(String typed, String location) {
    Storage table = openStorage(typed);
    table.put(FILE, toBytes("one"));
    assertThat(table.location()).isEqualTo(location);
    assertThat(s3.objects).containsOnlyKeys((location + "/a/file").split("lake/")[1]);
    assertThat(table.names(StoragePath.ROOT)).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "s3:///trips",
        "s3:/lake",
        "s3://127.0.0.1:1/lake",
        "s3a://id:se/cret@lake/trips",
        "s3://lake/a/../b"
      })
  void aMalformedLocationIsRejectedWithoutItsSecret(String location) {
    assertThatThrownBy(() -> openStorage(location))
        .isInstanceOf(GivewayException.class)
        .hasMessageNotContaining("cret");
  }

  @Test
  void aJobsSettingsForItsBucketSayWhereTheStoreIs() {
    Map<String, String> job =
        Map.of(
            "fs.s3a.endpoint",
            "http://127.0.0.1:1",
            "fs.s3a.bucket.lake.endpoint",
            s3.getEndpoint(),
            "fs.s3a.access.key",
            "job-key",
            "fs.s3a.secret.key",
            "job-secret");
    try (Storage table =
        Storages.open("s3a://lake/trips", key -> Optional.ofNullable(job.get(key)))) {
      table.put(FILE, toBytes("one"));
    }
    assertThat(readText(FILE)).isEqualTo("one");
  }

  @Test
  void theTopOfABucketIsADirectoryLikeAnyOther() {
    storage.put(FILE, toBytes("one"));
    assertThat(openStorage("s3://lake").stat(StoragePath.ROOT)).isEmpty();
    assertThat(openStorage("s3://lake").names(StoragePath.ROOT)).containsExactly("trips");
  }

  @Test
  void aMissingBucketIsNotAMissingTable() {
    assertThatThrownBy(() -> Table.builder(openStorage("s3://pond/trips")).open())
        .hasMessageContaining("the bucket 'pond' does not exist");
  }

  @ParameterizedTest
  @CsvSource({"403, AccessDenied, s3:GetObject", "301, PermanentRedirect, Set AWS_REGION"})
  void aRejectionSaysWhatToDoAndIsNotRepeated(int status, String code, String advice) {
    s3.onNext(100, "get", request -> FakeS3.createErrorReply(status, code));
    assertThatThrownBy(() -> storage.read(FILE)).hasMessageContaining(advice);
    assertThat(s3.requests).hasSize(1);
  }

  @Test
  void missingCredentialsAreNamed() {
    try (S3Client anonymous =
        s3.client()
            .credentialsProvider(
                AwsCredentialsProviderChain.of(SystemPropertyCredentialsProvider.create()))
            .build()) {
      assertThatThrownBy(() -> new S3Storage(anonymous, "s3://lake/trips").put(FILE, toBytes("")))
          .hasMessageContaining("no AWS credentials were found");
    }
  }

  @Test
  void theEndpointAndRegionComeFromTheEnvironmentOrAProfile(@TempDir Path dir) throws IOException {
    // With a host name in place of an address, only path style reaches the fake.
    String endpoint = s3.getEndpoint().replace("127.0.0.1", "localhost");
    Path config =
        Files.writeString(
            dir.resolve("config"),
            "[default]\nregion = eu-west-1\nendpoint_url = " + endpoint + "\n");
    assertThat(writeInChild(Map.of("AWS_ENDPOINT_URL_S3", endpoint, "AWS_REGION", "eu-west-1")))
        .isEqualTo("[a]");
    assertThat(writeInChild(Map.of("AWS_CONFIG_FILE", config.toString()))).isEqualTo("[a]");
    assertThat(writeInChild(Map.of("AWS_ENDPOINT_URL", endpoint)))
        .startsWith("No AWS region is set");
  }

  private static String writeInChild(Map<String, String> settings) {
    Map<String, String> variables = new HashMap<>(settings);
    variables.putAll(
        Map.of(
            "AWS_EC2_METADATA_DISABLED",
            "true",
            "AWS_ACCESS_KEY_ID",
            "testkey",
            "AWS_SECRET_ACCESS_KEY",
            "testsecret"));
    try (ChildJvm child = ChildJvm.start(variables, Writer.class, "s3a://lake/trips")) {
      return child.readLine();
    }
  }

  static final class Writer {
    public static void main(String[] arguments) {
      try (Storage storage = Storages.open(arguments[0])) {
        storage.put(FILE, new byte[1]);
        System.out.println(storage.names(StoragePath.ROOT));
      } catch (GivewayException e) {
        System.out.println(e.getMessage());
      }
    }
  }
}
