package dev.giveway.simulator;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test removes one guard, and the simulator must find a violated guarantee. */
class GuardRemovalTest {
  private static final String CORE = "timeline-core";
  private static final String TABLE = "conflict-resolution";
  private static final long SEEDS = 2000;

  private Mutant mutant;

  @BeforeEach
  void createMutant(@TempDir Path directory) {
    mutant = new Mutant(directory);
  }

  @Test
  void journalFence() throws Exception {
    String stageFiles =
        "builder.contents().forEach((operation, content) -> storage.put(entry.getStagedPath(operation), content));";
    mutant
        .replace(
            CORE,
            "Journal",
            "if (!tryAppendEntry(entry, last)) {",
            "if (!tryAppendEntry(entry, last) && !tryAppendEntry(entry = moveToNextSlot(entry, builder), last)) {")
        .replace(
            CORE,
            "Journal",
            "runWithRetries(() -> applyEntry(entry));",
            "JournalEntry appended = entry; runWithRetries(() -> applyEntry(appended));")
        .replace(CORE, "Journal", stageFiles, "stageFiles(entry, builder);")
        .replace(
            CORE,
            "Journal",
            "private JournalEntry replayLastEntry() {",
            """
            private void stageFiles(JournalEntry entry, JournalEntryBuilder builder) { %s }

            // The stale transaction takes the next free slot, as under a lease with no fencing.
            private JournalEntry moveToNextSlot(JournalEntry e, JournalEntryBuilder builder) {
              JournalEntry last = replayLastEntry();
              builder.useTime(last.lastTime());
              JournalEntry moved = new JournalEntry(last.slot() + 1, e.author(), e.owner(), e.at(), e.subject(), builder.getLastTime(), e.operations(), e.reservation(), e.lockWait());
              stageFiles(moved, builder);
              return moved;
            }

            private JournalEntry replayLastEntry() {\
            """
                .formatted(stageFiles));
    mutant.assertCaught(SEEDS, "P[12]:");
  }

  @Test
  void replayOfTheLastEntry() throws Exception {
    mutant.replace(
        CORE, "Journal", "last.author().equals(finished) ? last : applyEntry(last)", "last");
    mutant.assertCaught(SEEDS, "P[12346]:");
  }

  @Test
  void cancelCheck() throws Exception {
    mutant
        .replace(
            TABLE,
            "RollbackExecutor",
            "&& !instant.cancelRequested() && findRollbackOf(",
            "&& findRollbackOf(")
        .replace(
            CORE,
            "Transaction",
            "&& !instant.cancelRequested(), instant, \"complete\"); if (",
            ", instant, \"complete\"); if (");
    mutant.assertCaught(SEEDS, "P2:");
  }

  @Test
  void planConflictCheck() throws Exception {
    mutant.replace(
        TABLE,
        "ConflictResolver",
        "operation instanceof ConcurrentOperation.Completed && overlaps",
        "false");
    mutant.assertCaught(SEEDS, "P1:");
  }

  @Test
  void writerConflictCheck() throws Exception {
    mutant.replace(
        TABLE,
        "ConflictResolver",
        "operation instanceof ConcurrentOperation.Completed && completed == null",
        "false");
    mutant.assertCaught(SEEDS, "P1:");
  }

  @Test
  void archivalBarrier() throws Exception {
    mutant.replace(
        CORE, "Transaction", "file.state() == State.INFLIGHT ||", "file.state().isPending() ||");
    mutant.assertCaught(SEEDS, "P1:");
  }

  @Test
  void fileDeletionBeforeRetirement() throws Exception {
    mutant.replace(TABLE, "RollbackExecutor", "deleteFiles(tombstoned,", "deleteFiles(Set.of(),");
    mutant.assertCaught(SEEDS, "P1:");
  }

  @Test
  void minimumAge() throws Exception {
    mutant.replace(
        "maintenance",
        "Maintenance",
        "planner.createPlan(retention, age)",
        "planner.createPlan(retention, Duration.ZERO)");
    mutant.assertCaught(SEEDS, "P8:");
  }

  @Test
  void keepingAReplacecommitUntilItsFilesAreCleaned() throws Exception {
    mutant.replace(
        "maintenance",
        "ArchivePlan",
        "anyMatch(groupsOnStorage::contains)",
        "anyMatch(group -> false)");
    mutant.assertCaught(SEEDS, "P1:");
  }
}
