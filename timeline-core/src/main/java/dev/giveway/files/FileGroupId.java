package dev.giveway.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.giveway.GivewayException;
import dev.giveway.storage.StoragePath;

/**
 * The versions of one data file. The partition is its directory, and empty in a table with none.
 */
public record FileGroupId(String partition, String fileId) implements Comparable<FileGroupId> {
  private static final int MAX_NAME_BYTES = 255;
  private static final int MAX_DEPTH = 32;

  public static FileGroupId of(String partition, String fileId) {
    return new FileGroupId(partition, fileId);
  }

  /**
   * Rejects a partition that is not a plain directory inside the table, and returns that directory.
   */
  public static StoragePath requireValidPartition(String partition) {
    String[] names = partition.isEmpty() ? new String[0] : partition.split("/", -1);
    if (names.length > MAX_DEPTH) {
      throw createPartitionRejection(
          partition, "it is more than " + MAX_DEPTH + " directories deep");
    }
    for (String name : names) {
      if (name.isEmpty() || name.equals(".") || name.equals("..")) {
        throw createPartitionRejection(
            partition, "it is not a plain directory inside the table's directory");
      } else if (name.regionMatches(true, 0, ".hoodie", 0, ".hoodie".length())) {
        throw createPartitionRejection(partition, "names that start with .hoodie belong to Hudi");
      } else if (name.chars().anyMatch(Character::isISOControl)) {
        throw createPartitionRejection(partition, "it has a control character");
      } else if (name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
        throw createPartitionRejection(
            partition, "a directory's name is limited to " + MAX_NAME_BYTES + " bytes");
      }
    }
    return StoragePath.of(partition);
  }

  private static GivewayException createPartitionRejection(String partition, String cause) {
    return GivewayException.refused("'" + partition + "' cannot be a partition: " + cause + ".");
  }

  @Override
  public int compareTo(FileGroupId other) {
    int order = partition.compareTo(other.partition);
    return order != 0 ? order : fileId.compareTo(other.fileId);
  }

  @JsonValue
  @Override
  public String toString() {
    return partition.isEmpty() ? fileId : partition + "/" + fileId;
  }
}
