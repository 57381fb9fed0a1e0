package dev.giveway.s3;

import dev.giveway.GivewayException;
import dev.giveway.storage.StorageException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.UploadPartResponse;

/**
 * Streams a data file with one part in memory. A file of one part is a single request. Nothing is
 * visible before it closes, and after a failure nothing ever is. Used by one thread.
 */
final class UploadStream extends OutputStream {
  private static final int FIRST_PART_BYTES = 8 * 1024 * 1024;
  private static final int MAX_PARTS = 10_000;

  /** The part size doubles this often, which allows 293 GiB with at most 64 MiB in memory. */
  private static final int PARTS_PER_SIZE = 2_500;

  private final Bucket bucket;
  private final String key;
  private final Map<String, String> writeId;
  private final List<CompletedPart> parts = new ArrayList<>();
  private byte[] buffer = new byte[0];
  private int filled;
  private @Nullable String uploadId;
  private @Nullable RuntimeException failure;
  private boolean closed;

  UploadStream(Bucket bucket, String key) {
    this.bucket = bucket;
    this.key = key;
    this.writeId = bucket.newWriteId();
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    if (closed) {
      throw new IOException("The upload of " + key + " is closed.");
    }
    runOrAbort(() -> appendBytes(ByteBuffer.wrap(bytes, offset, length)));
  }

  private void appendBytes(ByteBuffer bytes) {
    while (bytes.hasRemaining()) {
      if (filled == getPartSize()) {
        sendPart();
      }
      int count = Math.min(bytes.remaining(), getPartSize() - filled);
      if (filled + count > buffer.length) {
        buffer = Arrays.copyOf(buffer, Math.min(getPartSize(), 2 * (filled + count)));
      }
      bytes.get(buffer, filled, count);
      filled += count;
    }
  }

  private int getPartSize() {
    return FIRST_PART_BYTES << (parts.size() / PARTS_PER_SIZE);
  }

  private void sendPart() {
    if (parts.size() == MAX_PARTS) {
      throw GivewayException.refused(
          "The file " + key + " is larger than 293 GiB. Write smaller files.");
    } else if (uploadId == null) {
      uploadId =
          bucket
              .call(
                  "create",
                  key,
                  () ->
                      bucket
                          .client()
                          .createMultipartUpload(
                              start -> start.bucket(bucket.getName()).key(key).metadata(writeId)))
              .uploadId();
    }
    int number = parts.size() + 1;
    UploadPartResponse sent =
        bucket.call(
            "write",
            key,
            () ->
                bucket
                    .client()
                    .uploadPart(
                        part ->
                            part.bucket(bucket.getName())
                                .key(key)
                                .uploadId(uploadId)
                                .partNumber(number)
                                .contentMD5(bucket.computeContentMd5(buffer, filled)),
                        Bucket.toRequestBody(buffer, filled)));
    parts.add(CompletedPart.builder().partNumber(number).eTag(sent.eTag()).build());
    filled = 0;
  }

  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      runOrAbort(this::completeUpload);
      buffer = new byte[0];
    }
  }

  private void completeUpload() {
    if (uploadId == null) {
      // The key is unique to this stream, so a delayed attempt writes the same bytes.
      bucket.call(
          "write",
          key,
          () ->
              bucket
                  .client()
                  .putObject(
                      bucket.newPut(key, buffer, filled).build(),
                      Bucket.toRequestBody(buffer, filled)));
      return;
    }
    sendPart();
    try {
      bucket.call(
          "finish",
          key,
          () ->
              bucket
                  .client()
                  .completeMultipartUpload(end ->
                      end.bucket(bucket.getName())
                          .key(key)
                          .uploadId(uploadId)
                          .multipartUpload(upload -> upload.parts(parts))));
    } catch (StorageException e) {
      // After a lost response, the next attempt fails with NoSuchUpload.
      if (!bucket.isWriteApplied(key, writeId)) {
        throw e;
      }
    }
  }

  /** Each call throws a new exception, since try-with-resources cannot take the same one twice. */
  private void runOrAbort(Runnable step) throws IOException {
    if (failure == null) {
      try {
        step.run();
        return;
      } catch (RuntimeException e) {
        failure = e;
        abortUpload(e);
      }
    }
    throw new IOException(failure.getMessage(), failure);
  }

  private void abortUpload(RuntimeException cause) {
    try {
      if (uploadId != null) {
        bucket.abortUpload(key, uploadId);
      }
    } catch (GivewayException e) {
      cause.addSuppressed(e);
    }
  }
}
