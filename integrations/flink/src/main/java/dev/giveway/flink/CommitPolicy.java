package dev.giveway.flink;

import dev.giveway.GivewayException;
import dev.giveway.records.StagedFile;
import dev.giveway.table.Operation;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** See {@link GivewaySink.Builder#allowReplay} and {@link GivewaySink.Builder#maxUpsertRows}. */
record CommitPolicy(boolean allowsReplay, long maxUpsertRows) implements Serializable {
  static final CommitPolicy DEFAULT = new CommitPolicy(false, 4_000_000);

  CommitPolicy {
    if (maxUpsertRows < 1) {
      throw GivewayException.refused(
          "maxUpsertRows ('max-upsert-rows') must be >= 1, got " + maxUpsertRows + ".");
    }
  }

  /** Divides files among commits, keeping their order. An append needs no memory for its rows. */
  List<List<StagedFile>> splitIntoCommits(List<StagedFile> files) {
    List<List<StagedFile>> commits = new ArrayList<>();
    long rowCount = 0;
    for (StagedFile file : files) {
      if (commits.isEmpty()
          || (file.operation() == Operation.UPSERT && rowCount + file.rows() > maxUpsertRows)) {
        commits.add(new ArrayList<>());
        rowCount = 0;
      }
      commits.get(commits.size() - 1).add(file);
      rowCount += file.rows();
    }
    return commits;
  }
}
