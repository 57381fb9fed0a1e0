package dev.giveway.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DataFilesTest extends FakeScenario {
  private static final int MIB = 1024 * 1024;

  private static byte[] createRandomBytes(int size) {
    byte[] content = new byte[size];
    new Random(size).nextBytes(content);
    return content;
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "8388608, 0", "8388609, 2", "16777216, 2"})
  void aFileOfAnySizeIsUploadedInPartsAndReadBackInFewRanges(int size, int parts)
      throws IOException {
    byte[] content = createRandomBytes(size);
    s3.loseNextReply("complete");
    try (OutputStream out = storage.create(FILE)) {
      out.write(content);
      assertThat(s3.objects).isEmpty();
      assertThat(s3.countRequests("part")).isEqualTo(Math.max(0, parts - 1));
    }
    assertThat(s3.countRequests("part")).isEqualTo(parts);
    try (SeekableByteChannel in = storage.open(FILE)) {
      assertThat(Arrays.equals(Channels.newInputStream(in).readAllBytes(), content)).isTrue();
    }
    assertThat(s3.countRequests("get")).isLessThanOrEqualTo(10);
  }

  @ParameterizedTest
  @ValueSource(strings = {"part", "complete"})
  void aFailedUploadIsAbortedAndClosingDoesNotPublishIt(String operation) {
    s3.onNext(1, operation, request -> FakeS3.createErrorReply(403, "AccessDenied"));
    assertThatThrownBy(
            () -> {
              try (OutputStream out = storage.create(FILE)) {
                out.write(new byte[9 * MIB]);
              }
            })
        .isInstanceOf(IOException.class)
        .hasMessageContaining("access is denied");
    assertThat(s3.uploads).isEmpty();
    assertThat(s3.objects).isEmpty();
  }

  @Test
  void aFooterAndAColumnCostOneRequestEach() throws IOException {
    s3.storeObject("trips/a/file", createRandomBytes(4 * MIB));
    try (SeekableByteChannel in = storage.open(FILE)) {
      in.position(in.size() - 8).read(ByteBuffer.allocate(8));
      in.position(in.size() - 20_000).read(ByteBuffer.allocate(19_992));
      assertThat(in.position(4).read(ByteBuffer.allocate(MIB))).isEqualTo(MIB);
    }
    assertThat(s3.requests)
        .map(request -> request.values().get("Range"))
        .containsExactly("bytes=-65536", "bytes=4-1048579");
  }

  @Test
  void aFileThatChangesOrGoesUnderItsReaderIsReported() throws IOException {
    s3.storeObject("trips/a/file", createRandomBytes(MIB));
    try (SeekableByteChannel in = storage.open(FILE)) {
      s3.storeObject("trips/a/file", new byte[MIB]);
      assertThatThrownBy(() -> in.read(ByteBuffer.allocate(1)))
          .hasMessageContaining("changed while");
      storage.delete(FILE);
      assertThatThrownBy(() -> in.read(ByteBuffer.allocate(1)))
          .isInstanceOf(MissingFileException.class);
    }
  }

  @Test
  void directoryMarkersAreNeverFiles() {
    storage.createFolder(StoragePath.of("a/empty"));
    for (String key : List.of("a/", "a/empty_$folder$", "a//odd", "a/../odd")) {
      s3.storeObject("trips/" + key, new byte[0]);
    }
    assertThat(s3.objects).containsKey("trips/a/empty/");
    assertThat(storage.list(StoragePath.of("a")))
        .map(child -> child.path() + " " + child.folder())
        .containsExactly("a/empty true");
    assertThat(storage.list(StoragePath.of("a/empty"))).isEmpty();
    storage.deleteFolder(StoragePath.of("a"));
    assertThat(s3.objects).isEmpty();
  }
}
