package dev.giveway.maintenance;

import dev.giveway.files.BaseFile;
import dev.giveway.files.LogFile;
import dev.giveway.table.Recovery;
import dev.giveway.timeline.TableInstant;
import java.util.List;

/**
 * What one maintenance pass did or, in a dry run, would do.
 *
 * @param recovered the aborts, rollbacks and retirements
 * @param strayFiles base files of instants that were rolled back
 * @param cleanedFiles old and replaced file versions
 * @param deletedLogFiles the log and change data files that were deleted for either reason
 * @param archived the instants moved to history
 * @param notes why cleaning or archival stopped early
 */
public record Report(
    List<Recovery.Step> recovered,
    List<BaseFile> strayFiles,
    List<BaseFile> cleanedFiles,
    List<LogFile> deletedLogFiles,
    List<TableInstant> archived,
    long trimmedJournalEntries,
    List<String> notes) {
  /** Whether there was nothing to do. */
  public boolean isEmpty() {
    return recovered.isEmpty()
        && strayFiles.isEmpty()
        && cleanedFiles.isEmpty()
        && deletedLogFiles.isEmpty()
        && archived.isEmpty()
        && trimmedJournalEntries == 0;
  }
}
