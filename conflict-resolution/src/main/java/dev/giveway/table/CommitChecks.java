package dev.giveway.table;

import dev.giveway.files.WrittenFile;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The {@link Write.Check}s of one write, each run once for each concurrent write. */
final class CommitChecks {
  private final TableStore store;
  private final List<Write.Check> checks = new ArrayList<>();
  private final Set<InstantTime> checkedInstants = new HashSet<>();

  CommitChecks(TableStore store) {
    this.store = store;
  }

  void addCheck(Write.Check check) {
    checks.add(check);
    checkedInstants.clear();
  }

  boolean isEmpty() {
    return checks.isEmpty();
  }

  void verifyCommits(List<TableInstant> concurrentCommits) {
    for (TableInstant instant : concurrentCommits) {
      CommitMetadata commit = store.getInstantReader().readCommit(instant);
      if (!commit.isTableService() && !checkedInstants.contains(instant.time())) {
        List<WrittenFile> files =
            commit.stats().stream().flatMap(stat -> stat.findBaseFile().stream()).toList();
        checks.forEach(check -> check.verify(instant.time(), files));
        checkedInstants.add(instant.time());
      }
    }
  }
}
