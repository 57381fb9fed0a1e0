package dev.giveway.internal.metadata;

import dev.giveway.format.DamagedMetadataException;
import dev.giveway.storage.StoragePath;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A file's last content with its decoded value, so that it is decoded only when it changes.
 * Thread-safe.
 */
public final class DecodedFileCache<T> {
  private volatile @Nullable Entry<T> last;

  private static final class Entry<T> {
    final StoragePath path;
    final byte[] content;
    final T value;

    Entry(StoragePath path, byte[] content, T value) {
      this.path = path;
      this.content = content;
      this.value = value;
    }
  }

  /**
   * Decodes {@code content}, unless it is cached.
   *
   * @throws DamagedMetadataException if {@code decoder} rejects it
   */
  public T decode(StoragePath path, byte[] content, Function<byte[], T> decoder) {
    Entry<T> known = last;
    if (known != null && known.path.equals(path) && Arrays.equals(known.content, content)) {
      return known.value;
    }
    T value = DamagedMetadataException.decode(path, content, decoder);
    put(path, content, value);
    return value;
  }

  /** Caches the value of a file that this process writes. */
  public void put(StoragePath path, byte[] content, T value) {
    last = new Entry<>(path, content, value);
  }
}
