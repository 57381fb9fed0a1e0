package dev.giveway.storage;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.giveway.GivewayException;

/**
 * A path inside a table, with {@code /} between its parts. No value of this type leaves the table's
 * directory: absolute paths, empty parts, {@code .} and {@code ..} are rejected.
 */
public record StoragePath(String value) implements Comparable<StoragePath> {
  /** The table's own directory. */
  public static final StoragePath ROOT = new StoragePath("");

  public StoragePath {
    for (int start = 0; !value.isEmpty() && start <= value.length(); ) {
      int slash = value.indexOf('/', start);
      int end = slash < 0 ? value.length() : slash;
      if (end - start <= 2 && value.regionMatches(start, "..", 0, end - start)) {
        throw GivewayException.refused(
            "The path '" + value + "' is not a plain path inside the table's directory.");
      }
      start = end + 1;
    }
  }

  public static StoragePath of(String value) {
    return new StoragePath(value);
  }

  /** Appends one or more parts. The empty text gives this path. */
  public StoragePath resolve(String relative) {
    return relative.isEmpty() ? this : of(isRoot() ? relative : value + "/" + relative);
  }

  /** The directory that holds this path. The root is its own parent. */
  public StoragePath parent() {
    return of(value.substring(0, Math.max(0, value.lastIndexOf('/'))));
  }

  /** The last part. */
  public String name() {
    return value.substring(value.lastIndexOf('/') + 1);
  }

  public boolean isRoot() {
    return value.isEmpty();
  }

  @Override
  public int compareTo(StoragePath other) {
    return value.compareTo(other.value);
  }

  @JsonValue
  @Override
  public String toString() {
    return value;
  }
}
