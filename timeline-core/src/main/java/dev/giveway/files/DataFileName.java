package dev.giveway.files;

import dev.giveway.GivewayException;
import dev.giveway.internal.Internal;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The parts of a data file's name. A base file is {@code <fileId>_<token>_<time>.parquet}, and a
 * log file is {@code .<fileId>_<time>.log.<n>_<token>}, followed by {@code .cdc} if it holds change
 * data.
 */
@Internal
public record DataFileName(FileGroupId group, InstantTime time, boolean log) {
  private static final Set<String> BASE_FORMATS = Set.of("parquet", "orc", "hfile", "lance");
  private static final Pattern LOG =
      Pattern.compile("\\.([^._]+)_(\\d{1,32})\\.log\\.\\d+(?:_\\d+-\\d+-\\d+(?:\\.cdc)?)?");

  /** Parses {@code path}. Empty if it is not a data file's. */
  public static Optional<DataFileName> parse(StoragePath path) {
    return parse(path.parent().value(), path.name());
  }

  /**
   * Parses a file name in {@code partition}. Base files are too numerous for a regular expression.
   */
  public static Optional<DataFileName> parse(String partition, String name) {
    if (name.startsWith(".")) {
      Matcher log = LOG.matcher(name);
      return log.matches()
          ? createIfValid(partition, log.group(1), log.group(2), true)
          : Optional.empty();
    }
    int token = name.indexOf('_') + 1;
    int time = name.indexOf('_', token) + 1;
    int dot = name.lastIndexOf('.');
    return token > 1
            && time > token + 1
            && dot > time
            && BASE_FORMATS.contains(name.substring(dot + 1))
        ? createIfValid(partition, name.substring(0, token - 1), name.substring(time, dot), false)
        : Optional.empty();
  }

  private static Optional<DataFileName> createIfValid(
      String partition, String fileId, String time, boolean log) {
    return InstantTime.isValid(time)
        ? Optional.of(
            new DataFileName(FileGroupId.of(partition, fileId), InstantTime.of(time), log))
        : Optional.empty();
  }

  /** The file with this name at {@code path}. */
  public DataFile toFile(StoragePath path, long sizeInBytes) {
    return log
        ? new LogFile(group, time, path, sizeInBytes)
        : new BaseFile(group, time, path, sizeInBytes);
  }

  /** Reads the path of a base file, and rejects any other. */
  public static DataFileName ofBaseFile(StoragePath path) {
    return parse(path)
        .filter(name -> !name.log())
        .orElseThrow(() ->
            GivewayException.refused(
                "'"
                    + path
                    + "' is not named as a base file: <fileId>_<token>_<instant time>.parquet."));
  }

  /** The path of a group's base file at a time. */
  public static StoragePath createBaseFilePath(FileGroupId group, InstantTime time) {
    StoragePath path =
        FileGroupId.requireValidPartition(group.partition())
            .resolve(group.fileId() + "_0-0-0_" + time + ".parquet");
    if (!ofBaseFile(path).group().equals(group)) {
      throw GivewayException.refused("'" + group.fileId() + "' cannot be a file id.");
    }
    return path;
  }
}
