package dev.giveway.s3;

import dev.giveway.internal.storage.ReadOnlyChannel;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/**
 * Reads an object by ranges, holding no connection between reads. Opening fetches the tail, which
 * has the Parquet footer. A read after a seek has a small readahead, which sequential reads double.
 * Not thread-safe.
 */
final class RangeChannel extends ReadOnlyChannel {
  private static final int MIN_RANGE = 64 * 1024;
  private static final int MAX_RANGE = 8 * 1024 * 1024;
  private static final Pattern CONTENT_RANGE =
      Pattern.compile("bytes (\\d{1,18})-\\d+/(\\d{1,18})");

  private final Bucket bucket;
  private final StoragePath file;
  private final Range tail;
  private Range window;
  private boolean open = true;

  private record Range(long start, ByteBuffer bytes, long objectSize, String version) {
    long getEnd() {
      return start + bytes.capacity();
    }

    boolean contains(long offset) {
      return start <= offset && offset < getEnd();
    }
  }

  RangeChannel(Bucket bucket, StoragePath file) {
    this.bucket = bucket;
    this.file = file;
    this.tail = fetchRange("-" + MIN_RANGE);
    this.window = tail;
  }

  private Range fetchRange(String range) {
    String key = bucket.location().toKey(file);
    return bucket
        .callIfPresent(
            "read",
            key,
            () -> {
              try {
                return parseRange(bucket.getObject(key, "bytes=" + range));
              } catch (SdkException error) {
                if (S3Errors.getStatus(error) != 416) {
                  throw error;
                }
                // An empty object has no range, and some stores reject a tail longer than the
                // object.
                return parseRange(bucket.getObject(key, null));
              }
            })
        .orElseThrow(() -> new MissingFileException(file));
  }

  private static Range parseRange(ResponseBytes<GetObjectResponse> reply) {
    ByteBuffer bytes = ByteBuffer.wrap(reply.asByteArrayUnsafe());
    String version = String.valueOf(reply.response().eTag());
    Matcher range = CONTENT_RANGE.matcher(String.valueOf(reply.response().contentRange()));
    return range.matches()
        ? new Range(Long.parseLong(range.group(1)), bytes, Long.parseLong(range.group(2)), version)
        : new Range(0, bytes, bytes.capacity(), version);
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    if (!open) {
      throw new ClosedChannelException();
    } else if (position >= size()) {
      return -1;
    }
    Range source = tail.contains(position) ? tail : getWindow(target.remaining());
    int count = (int) Math.min(target.remaining(), source.getEnd() - position);
    target.put(source.bytes.slice((int) (position - source.start), count));
    position += count;
    return count;
  }

  private Range getWindow(int requestedBytes) {
    if (!window.contains(position)) {
      long ahead = position == window.getEnd() ? 2L * window.bytes.capacity() : 0;
      long length = Math.min(MAX_RANGE, Math.max(Math.max(MIN_RANGE, requestedBytes), ahead));
      Range next = fetchRange(position + "-" + (Math.min(position + length, tail.start) - 1));
      if (!next.version.equals(tail.version) || !next.contains(position)) {
        throw new StorageException(file + " changed while it was being read. Read it again.", null);
      }
      window = next;
    }
    return window;
  }

  @Override
  public long size() {
    return tail.objectSize;
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public void close() {
    open = false;
    window = tail;
  }
}
