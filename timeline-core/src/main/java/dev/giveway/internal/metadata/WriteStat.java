package dev.giveway.internal.metadata;

import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFileName;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.util.Fields;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * A commit's record of one file. In an inflight file it names a group that the writer intends to
 * change, with no path; an empty file id there represents inserts into the partition.
 */
public record WriteStat(
    FileGroupId group,
    String path,
    Optional<InstantTime> previous,
    long bytes,
    long rows,
    long inserted,
    long updated,
    long deleted) {
  public static WriteStat of(WrittenFile written) {
    BaseFile file = written.file();
    return new WriteStat(
        file.group(),
        file.path().value(),
        written.previous(),
        file.bytes(),
        written.rows(),
        written.inserted(),
        written.updated(),
        written.deleted());
  }

  public static WriteStat ofDeclaredGroup(FileGroupId group) {
    return new WriteStat(group, "", Optional.empty(), 0, 0, 0, 0, 0);
  }

  /** The base file that this describes, or empty for a log file or a declaration. */
  public Optional<WrittenFile> findBaseFile() {
    StoragePath file = StoragePath.of(path);
    return DataFileName.parse(file)
        .filter(name -> !name.log())
        .map(name ->
            new WrittenFile(BaseFile.of(file, bytes), previous, rows, inserted, updated, deleted));
  }

  static WriteStat decode(String partition, Fields stat) {
    return new WriteStat(
        FileGroupId.of(partition, stat.get("fileId").asTextOr("")),
        StoragePath.of(stat.get("path").asTextOr("")).value(),
        Optional.of(stat.get("prevCommit").asTextOr(""))
            .filter(InstantTime::isValid)
            .map(InstantTime::of),
        stat.get("fileSizeInBytes").asLong(),
        stat.get("numWrites").asLong(),
        stat.get("numInserts").asLong(),
        stat.get("numUpdateWrites").asLong(),
        stat.get("numDeletes").asLong());
  }

  Map<String, Object> toFields() {
    Map<String, Object> fields = new HashMap<>();
    fields.put("fileId", group.fileId());
    fields.put("partitionPath", group.partition());
    if (!path.isEmpty()) {
      fields.put("path", path);
    }
    fields.put("prevCommit", previous.map(InstantTime::value).orElse("null"));
    fields.put("numWrites", rows);
    fields.put("numInserts", inserted);
    fields.put("numUpdateWrites", updated);
    fields.put("numDeletes", deleted);
    fields.put("totalWriteBytes", bytes);
    fields.put("fileSizeInBytes", bytes);
    fields.put("totalWriteErrors", 0L);
    return fields;
  }
}
