package dev.giveway.maintenance.internal.clean;

import dev.giveway.Progress;
import dev.giveway.internal.metadata.PathSet;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.util.CancellationToken;
import dev.giveway.internal.view.FileAudit;
import dev.giveway.internal.view.FileSystemView;
import dev.giveway.internal.view.PartitionListing;
import dev.giveway.timeline.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The files that a maintenance pass decides on, and how they compare with their commits. */
public record AuditedListing(TableListing listing, FileAudit audit) {
  private static final int FILES_PER_AUDIT = 20_000;

  /** Holds every file, as cleaning and archival need. */
  public static AuditedListing scanAllFiles(
      TableStore store,
      Supplier<Timeline> timelines,
      Progress progress,
      CancellationToken cancellation) {
    TableListing listing =
        TableListing.listTable(
            store, timelines, store.getMetadataTable()::listAllFiles, progress, cancellation);
    return new AuditedListing(
        listing, new FileSystemView(store, listing.before()).auditListings(listing.directories()));
  }

  /**
   * Holds only the uncommitted files, and a hash of each recorded one. It is for a table that is
   * not cleaned, whose committed files grow without limit.
   */
  public static AuditedListing scanUncommittedFiles(
      TableStore store,
      Supplier<Timeline> timelines,
      Progress progress,
      CancellationToken cancellation) {
    Timeline before = timelines.get();
    Timeline archivedAborts = store.loadAbortedTimeline();
    FileSystemView view = new FileSystemView(store, before);
    List<PartitionListing> uncommitted = new ArrayList<>();
    List<PathSet> recorded = new ArrayList<>();
    PartitionListing.walkInBatches(
        store.getStorage(),
        FILES_PER_AUDIT,
        batch -> {
          recorded.add(view.auditListings(batch).recorded());
          for (PartitionListing listing : batch) {
            uncommitted.add(
                listing.filterFiles(file ->
                    !view.isCommitted(file.time())
                        || archivedAborts.find(file.time()).isPresent()));
          }
          cancellation.throwIfCancelled();
          progress.report("Listing partitions", uncommitted.size(), 0);
        });
    return new AuditedListing(
        new TableListing(before, uncommitted, Optional.empty(), List.of(), timelines.get()),
        new FileAudit(PathSet.union(recorded), Set.of(), Set.of()));
  }
}
