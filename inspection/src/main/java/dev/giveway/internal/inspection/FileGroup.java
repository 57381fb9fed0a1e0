package dev.giveway.internal.inspection;

import dev.giveway.files.FileGroupId;
import java.util.List;

/** A {@link FileGroupId} that is an object in JSON, and not a string. */
public record FileGroup(String partition, String fileId) {
  static List<FileGroup> of(List<FileGroupId> ids) {
    return ids.stream().map(id -> new FileGroup(id.partition(), id.fileId())).toList();
  }

  @Override
  public String toString() {
    return FileGroupId.of(partition, fileId).toString();
  }
}
