package dev.giveway.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.internal.layout.TablePaths;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Table;
import dev.giveway.table.TextRows;
import dev.giveway.timeline.TableInstant;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.S3Client;

class FaultsTest extends FakeScenario {
  @ParameterizedTest
  @ValueSource(ints = {409, 429, 500, 503})
  void aBusyStoreIsTriedAgainAfterAPause(int status) {
    for (String operation : List.of("put", "copy", "delete", "get", "head", "list", "batch")) {
      s3.onNext(3, operation, request -> FakeS3.createErrorReply(status, "Busy"));
    }
    Duration start = clock.elapsed();
    storage.put(FILE, toBytes("one"));
    assertThat(clock.elapsed()).isGreaterThan(start);
    assertThat(storage.move(FILE, OTHER)).isTrue();
    assertThat(readText(OTHER)).isEqualTo("one");
    assertThat(storage.names(FILE.parent())).containsExactly("other");
    storage.deleteAll(List.of(OTHER));
    s3.onNext(3, "put", request -> FakeS3.createErrorReply(status, "Busy"));
    assertThat(storage.createIfAbsent(FILE, toBytes("two"))).isTrue();
    assertThat(s3.objects).containsOnlyKeys("trips/a/file");
  }

  @Test
  void aStoreThatStaysBusyIsReported() {
    s3.onNext(100, "put", request -> FakeS3.createErrorReply(503, "SlowDown"));
    assertThatThrownBy(() -> storage.put(FILE, toBytes("one")))
        .isInstanceOf(StorageException.class)
        .hasMessageContaining("s3://lake/trips/a/file: 503 SlowDown");
    assertThat(s3.countRequests("put")).isEqualTo(Bucket.MAX_ATTEMPTS);
  }

  @Test
  void aWriteWhoseReplyIsLostKnowsItsOwnObject() {
    s3.loseNextReply("put");
    storage.put(FILE, toBytes("one"));
    assertThat(s3.countRequests("put")).isOne();
    s3.loseNextReply("put");
    assertThat(storage.createIfAbsent(OTHER, toBytes("mine"))).isTrue();
    s3.loseNextReply("put");
    assertThat(storage.createIfAbsent(OTHER, toBytes("mine"))).isFalse();
    s3.loseNextReply("copy");
    s3.loseNextReply("delete");
    assertThat(storage.move(FILE, FILE.resolve("moved"))).isTrue();
    assertThat(s3.objects).containsOnlyKeys("trips/a/other", "trips/a/file/moved");
  }

  @ParameterizedTest
  @CsvSource({"'', 0", "new, 0", "new, 504"})
  void aPutThatMayStillApplyFailsEvenOnAClientThatRetries(String content, int status) {
    try (S3Client retrying = s3.client().build()) {
      Storage store = new S3Storage(retrying, "s3://lake/trips");
      store.put(FILE, toBytes(content));
      s3.requests.clear();
      s3.onNext(
          1,
          "put",
          request -> status == 0 ? FakeS3.NO_REPLY : FakeS3.createErrorReply(status, "Gateway"));
      assertThatThrownBy(() -> store.put(FILE, toBytes(content)))
          .isInstanceOf(StorageException.class);
      assertThat(s3.countRequests("put")).isOne();
    }
  }

  @Test
  void aCopyThatArrivesAfterItsMoveChangesNothing() {
    storage.put(FILE, toBytes("staged"));
    s3.onNext(1, "copy", request -> FakeS3.NO_REPLY);
    assertThat(storage.move(FILE, OTHER)).isTrue();
    storage.delete(OTHER);
    s3.applyRequest(
        s3.requests.stream()
            .filter(request -> request.operation().equals("copy"))
            .findFirst()
            .orElseThrow());
    assertThat(s3.objects).isEmpty();
  }

  @Test
  void aCopyThatStallsInsideTheStoreCannotUndoALaterVersion() {
    storage.put(FILE, toBytes("staged"));
    s3.midCopy.set(() -> {
      storage.move(FILE, OTHER);
      storage.put(OTHER, toBytes("later"));
    });
    assertThat(storage.move(FILE, OTHER)).isFalse();
    assertThat(readText(OTHER)).isEqualTo("later");
  }

  @Test
  void copyThatFailsWith501IsNotRepeatedWithoutItsCondition() {
    storage.put(FILE, toBytes("staged"));
    s3.onNext(1, "copy", request -> FakeS3.createErrorReply(501, "NotImplemented"));
    assertThatThrownBy(() -> storage.move(FILE, OTHER)).hasMessageContaining("CopyObject");
    assertThat(s3.objects).containsOnlyKeys("trips/a/file");
  }

  @ParameterizedTest
  @CsvSource({"If-None-Match, true", "If-None-Match, false", "If-Match, true", "If-Match, false"})
  void storeThatDoesNotEnforceACopyConditionIsNeverChanged(String header, boolean answers501) {
    s3.onNext(
        100,
        "copy",
        request ->
            request.values().remove(header) != null && answers501
                ? FakeS3.createErrorReply(501, "NotImplemented")
                : s3.applyRequest(request));
    assertThatThrownBy(() -> openStorage("s3://lake/trips").put(FILE, toBytes("one")))
        .hasMessageContaining("s3://lake does not honour " + header + " on CopyObject");
    assertThat(s3.objects).isEmpty();
  }

  @Test
  void probeThatIsSweptBeforeItsCopyIsRepeated() {
    s3.onNext(
        1,
        "copy",
        request -> {
          s3.objects.clear();
          return s3.applyRequest(request);
        });
    openStorage("s3://lake/trips").put(FILE, toBytes("one"));
    assertThat(s3.objects).containsOnlyKeys("trips/a/file");
  }

  @Test
  void aFailedCopyKeepsItsSourceAndIsNotTakenForAMissingOne() {
    storage.put(FILE, toBytes("staged"));
    s3.onNext(1, "copy", request -> FakeS3.createErrorReply(200, "AccessDenied"));
    s3.onNext(100, "copy", request -> FakeS3.createErrorReply(404, "NoSuchKey"));
    assertThatThrownBy(() -> storage.move(FILE, OTHER)).isInstanceOf(StorageException.class);
    assertThatThrownBy(() -> storage.move(FILE, OTHER)).isInstanceOf(StorageException.class);
    assertThat(s3.objects).containsOnlyKeys("trips/a/file");
  }

  @Test
  void aStoreThatIgnoresIfNoneMatchIsReadButNeverChanged() {
    storage.put(FILE, toBytes("one"));
    s3.conditional = false;
    s3.requests.clear();
    Storage unsafe = openStorage("s3://lake/trips");
    assertThat(unsafe.read(FILE)).isPresent();
    assertThat(s3.countRequests("put")).isZero();
    List<Runnable> changes =
        List.of(
            () -> unsafe.put(OTHER, toBytes("")),
            () -> unsafe.createIfAbsent(FILE, toBytes("")),
            () -> unsafe.create(OTHER),
            () -> unsafe.move(FILE, OTHER),
            () -> unsafe.delete(FILE),
            () -> unsafe.deleteAll(List.of(FILE)),
            () -> unsafe.deleteFolder(FILE.parent()),
            () -> unsafe.createFolder(OTHER));
    for (Runnable change : changes) {
      assertThatThrownBy(change::run).hasMessageContaining("does not honour If-None-Match");
    }
    assertThat(s3.objects).containsOnlyKeys("trips/a/file");
    assertThat(s3.countRequests("put")).isEqualTo(3);
  }

  @Test
  void aProbeThatIsSweptAwayDoesNotRejectTheStore() {
    s3.onNext(1, "put", request -> FakeS3.createXmlReply(200, ""));
    openStorage("s3://lake/trips").put(FILE, toBytes("one"));
    assertThat(s3.objects).containsOnlyKeys("trips/a/file");
  }

  @Test
  void aProbeThatWasLeftBehindIsHiddenAndSwept() {
    s3.onNext(1, "delete", request -> FakeS3.createErrorReply(403, "AccessDenied"));
    openStorage("s3://lake/trips").put(FILE, toBytes("one"));
    assertThat(storage.names(StoragePath.ROOT)).containsExactly("a");
    assertThat(storage.sweepTemporaries(TablePaths.META, Instant.EPOCH)).isZero();
    assertThat(storage.sweepTemporaries(TablePaths.META, Instant.MAX)).isOne();
    assertThat(s3.objects).containsOnlyKeys("trips/a/file");
  }

  @Test
  void anEmptyPageDoesNotEndAListing() {
    storage.put(FILE, toBytes("one"));
    s3.onNext(
        1,
        "list",
        request ->
            FakeS3.createXmlReply(
                200,
                "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>t</NextContinuationToken></ListBucketResult>"));
    assertThat(storage.names(FILE.parent())).containsExactly("file");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "<ListBucketResult><IsTruncated>false</IsTruncated><Conte",
        "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>",
        "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>t</NextContinuationToken></ListBucketResult>"
      })
  void aBrokenPageIsNeverTakenForTheWholeListing(String page) {
    s3.onNext(100, "list", request -> FakeS3.createXmlReply(200, page));
    assertThatThrownBy(() -> storage.list(FILE.parent())).isInstanceOf(StorageException.class);
  }

  @Test
  void aBodyThatIsTruncatedIsReadAgain() {
    storage.put(FILE, toBytes("whole"));
    s3.onNext(
        1, "get", request -> new FakeS3.Reply(200, Map.of("Content-Length", "5"), toBytes("wh")));
    assertThat(readText(FILE)).isEqualTo("whole");
  }

  @Test
  void aBatchRepeatsKeysThatFailTransientlyAndReportsTheRest() {
    List<StoragePath> files =
        IntStream.range(0, 1500).mapToObj(i -> FILE.resolve("f" + i)).toList();
    files.forEach(file -> s3.storeObject("trips/" + file, new byte[0]));
    s3.deleteErrors.put("trips/a/file/f7", "InternalError");
    s3.deleteErrors.put("trips/a/file/f1200", "AccessDenied");
    assertThatThrownBy(() -> storage.deleteAll(files)).hasMessageContaining("f1200: AccessDenied");
    assertThat(s3.objects).containsOnlyKeys("trips/a/file/f1200");
    assertThat(s3.countRequests("batch")).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"put", "copy", "delete"})
  void aCommitSucceedsOnceWhicheverRepliesAreLostOrRejected(String operation) {
    Table table =
        Table.builder(storage)
            .environment(clock)
            .housekeeping(Housekeeping.NONE)
            .create(TextRows.DEFINITION);
    AtomicInteger calls = new AtomicInteger();
    s3.onNext(
        10_000,
        operation,
        request ->
            switch (calls.getAndIncrement() % 5) {
              case 0 -> FakeS3.createErrorReply(429, "TooManyRequests");
              case 1 -> FakeS3.createErrorReply(503, "SlowDown");
              case 2 -> {
                s3.applyRequest(request);
                yield FakeS3.NO_REPLY;
              }
              default -> s3.applyRequest(request);
            });
    TextRows.updateRows(table, TextRows.insertRows(table, "ams", "a=1").group(), "a=2");
    assertThat(TextRows.readRows(table)).containsExactly("a=2");
    assertThat(table.timeline().instants()).hasSize(2).noneMatch(TableInstant::isPending);
    assertThat(storage.names(TablePaths.LOCK)).isEmpty();
    assertThat(storage.names(TablePaths.STAGING)).isEmpty();
  }
}
