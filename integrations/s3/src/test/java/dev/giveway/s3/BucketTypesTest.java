package dev.giveway.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.internal.layout.TablePaths;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.S3Client;

/** Buckets with Object Lock or versioning, and directory buckets. */
class BucketTypesTest extends FakeScenario {
  private static final StoragePath CLAIM = TablePaths.LOCK.resolve("claim");
  private static final String CLAIM_KEY = "trips/" + CLAIM;

  @Test
  void everyUploadHasTheChecksumThatObjectLockRequires() throws IOException {
    s3.objectLock = true;
    writeEveryKindOfFile(openStorage("s3://lake/trips"));
  }

  @Test
  void directoryBucketAcceptsEveryRequest() throws IOException {
    s3.directoryBucket = true;
    try (S3Client express =
        s3.client()
            .serviceConfiguration(options -> options.chunkedEncodingEnabled(false))
            .disableS3ExpressSessionAuth(true)
            .build()) {
      Storage directory = new S3Storage(express, "s3://lake--use1-az4--x-s3/trips");
      writeEveryKindOfFile(directory);
      s3.storeObject("trips/.giveway-tmp-1.crc", new byte[1]);
      assertThat(directory.sweepTemporaries(TablePaths.LOCK, Instant.MAX)).isOne();
      directory.abortUploads(file -> true);
      directory.deleteFolder(FILE.parent());
      assertThat(s3.objects).isEmpty();
    }
  }

  @Test
  void unversionedBucketIsNeverAskedForVersions() {
    storage.delete(CLAIM);
    assertThat(s3.requests).map(FakeS3.Request::operation).containsExactly("delete");
  }

  @Test
  void deniedVersionListingFallsBackToPlainDeletes() {
    enableDeleteMarkers();
    s3.onNext(100, "versions", request -> FakeS3.createErrorReply(403, "AccessDenied"));
    for (int round = 0; round < 3; round++) {
      storage.put(CLAIM, new byte[0]);
      storage.delete(CLAIM);
      assertThat(s3.objects).isEmpty();
    }
    assertThat(s3.countRequests("versions")).isOne();
  }

  @Test
  void deleteMarkerStaysWhileAnOlderVersionCannotBeDeleted() {
    enableDeleteMarkers();
    for (String page :
        List.of(
            "<IsTruncated>true</IsTruncated><NextKeyMarker>%1$s</NextKeyMarker><DeleteMarker><Key>%1$s</Key>"
                + "<VersionId>marker</VersionId><IsLatest>true</IsLatest></DeleteMarker>",
            "<IsTruncated>false</IsTruncated><Version><Key>%s</Key><VersionId>locked</VersionId>"
                + "<IsLatest>false</IsLatest></Version>")) {
      s3.onNext(
          1,
          "versions",
          request ->
              FakeS3.createXmlReply(
                  200,
                  "<ListVersionsResult>" + page.formatted(CLAIM_KEY) + "</ListVersionsResult>"));
    }
    s3.deleteErrors.put(CLAIM_KEY, "AccessDenied");
    storage.delete(CLAIM);
    assertThat(s3.requests)
        .filteredOn(request -> request.operation().equals("batch"))
        .map(request -> new String(request.body(), UTF_8))
        .singleElement()
        .asString()
        .contains("locked")
        .doesNotContain("marker");
  }

  private void enableDeleteMarkers() {
    s3.onNext(
        100,
        "delete",
        request -> {
          s3.applyRequest(request);
          return new FakeS3.Reply(204, Map.of("x-amz-delete-marker", "true"), new byte[0]);
        });
  }

  private static void writeEveryKindOfFile(Storage store) throws IOException {
    store.put(FILE, toBytes("one"));
    assertThat(store.createIfAbsent(OTHER, toBytes("two"))).isTrue();
    for (int sizeInBytes : List.of(10, 9 << 20)) {
      StoragePath file = FILE.parent().resolve("data" + sizeInBytes);
      try (OutputStream out = store.create(file)) {
        out.write(new byte[sizeInBytes]);
      }
      assertThat(store.stat(file).orElseThrow().bytes()).isEqualTo(sizeInBytes);
    }
  }
}
