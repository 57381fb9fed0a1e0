package dev.giveway.format;

import dev.giveway.GivewayException;
import dev.giveway.GivewayException.Code;
import dev.giveway.internal.Internal;
import dev.giveway.storage.StoragePath;
import java.util.Objects;
import java.util.function.Function;

/** A file under {@code .hoodie} is empty, truncated or corrupt. */
public final class DamagedMetadataException extends GivewayException {
  private final StoragePath path;
  private final String problem;

  private DamagedMetadataException(StoragePath path, String problem, Throwable cause) {
    super(
        Code.REFUSED,
        "The file "
            + path
            + " is "
            + problem
            + ". Restore it from a copy, or abort its instant if that is still pending.",
        cause);
    this.path = path;
    this.problem = problem;
  }

  /**
   * Applies {@code decoder} to {@code content}, and reports any failure as corruption of {@code
   * path}.
   */
  @Internal
  public static <T> T decode(StoragePath path, byte[] content, Function<byte[], T> decoder) {
    try {
      return decoder.apply(content);
    } catch (RuntimeException e) {
      String detail = Objects.toString(e.getMessage(), e.toString()).lines().findFirst().orElse("");
      throw new DamagedMetadataException(
          path, content.length == 0 ? "empty" : "truncated or corrupt (" + detail + ")", e);
    }
  }

  /** What is wrong with the file, such as "empty". */
  public String problem() {
    return problem;
  }

  public StoragePath path() {
    return path;
  }
}
