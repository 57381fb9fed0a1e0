package dev.giveway.flink;

import dev.giveway.records.StagedFile;
import dev.giveway.storage.StoragePath;
import java.util.List;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** A subtask's staging directory, and the files that it staged since the last checkpoint. */
record Committable(StoragePath directory, List<StagedFile> files) {
  static final SimpleVersionedSerializer<Committable> SERIALIZER =
      new VersionedSerializer<>(
          (out, committable) -> {
            out.writeUTF(committable.directory.value());
            VersionedSerializer.writeList(out, committable.files, VersionedSerializer::writeFile);
          },
          in ->
              new Committable(
                  StoragePath.of(in.readUTF()),
                  VersionedSerializer.readList(in, VersionedSerializer::readFile)));
}
