package dev.giveway.flink;

import dev.giveway.records.StagedFile;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Receipt;
import java.util.List;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * The sink's state in a checkpoint.
 *
 * @param lineage identifies a job together with those restored from it
 * @param lastReceipt the receipt of the latest commit in this state, completed or pending
 * @param jobDirectories the staging directories of the lineage's jobs that may still hold files
 */
record CommitterState(
    String lineage,
    Receipt lastReceipt,
    List<PendingCommit> pendingCommits,
    List<StoragePath> jobDirectories) {
  /** A commit to make once its checkpoint, or a later one, has completed. */
  record PendingCommit(long checkpoint, Receipt receipt, List<StagedFile> files) {}

  static final SimpleVersionedSerializer<CommitterState> SERIALIZER =
      new VersionedSerializer<>(
          (out, state) -> {
            out.writeUTF(state.lineage);
            VersionedSerializer.writeReceipt(out, state.lastReceipt);
            VersionedSerializer.writeList(
                out,
                state.pendingCommits,
                (to, commit) -> {
                  to.writeLong(commit.checkpoint);
                  VersionedSerializer.writeReceipt(to, commit.receipt);
                  VersionedSerializer.writeList(to, commit.files, VersionedSerializer::writeFile);
                });
            VersionedSerializer.writeList(
                out, state.jobDirectories, (to, directory) -> to.writeUTF(directory.value()));
          },
          in ->
              new CommitterState(
                  in.readUTF(),
                  VersionedSerializer.readReceipt(in),
                  VersionedSerializer.readList(
                      in,
                      from ->
                          new PendingCommit(
                              from.readLong(),
                              VersionedSerializer.readReceipt(from),
                              VersionedSerializer.readList(from, VersionedSerializer::readFile))),
                  VersionedSerializer.readList(in, from -> StoragePath.of(from.readUTF()))));

  /**
   * Whether {@code committed} came from a different state of the lineage, which makes this one
   * stale.
   */
  boolean isSupersededBy(Receipt committed) {
    long firstPendingSequence =
        (pendingCommits.isEmpty() ? lastReceipt : pendingCommits.get(0).receipt).sequence();
    return committed.sequence() > lastReceipt.sequence()
        || (committed.sequence() >= firstPendingSequence
            && !committed.producer().equals(lastReceipt.producer()));
  }
}
