package dev.giveway.hudi;

import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.List;

/**
 * Keeps Giveway's commits from counting towards those that a writer's cleaner retains. One run of
 * clustering could otherwise exhaust the whole retention, and fail running queries.
 */
final class CleanerRetention {
  private static final String COMMITS_RETAINED = "hoodie.clean.commits.retained";

  private CleanerRetention() {}

  /** Call it as the writer commits, which is just before its cleaner runs. */
  static void extendPastServices(TableStore store, Timeline timeline, JobSettings job) {
    job.restore(COMMITS_RETAINED);
    int retainedCount = job.config().getCleanerCommitsRetained();
    List<TableInstant> commits = timeline.commits();
    int writeCount = 1;
    int serviceCount = 0;
    for (int index = commits.size() - 1; index >= 0 && writeCount < retainedCount; index--) {
      if (store
          .getInstantReader()
          .readCommitUnlessArchived(commits.get(index))
          .filter(CleanerRetention::isGivewayService)
          .isPresent()) {
        serviceCount++;
      } else {
        writeCount++;
      }
    }
    job.replace(COMMITS_RETAINED, Integer.toString(retainedCount + serviceCount));
  }

  private static boolean isGivewayService(CommitMetadata commit) {
    return commit.isTableService() && commit.extra().containsKey(CommitMetadata.OWNER);
  }
}
