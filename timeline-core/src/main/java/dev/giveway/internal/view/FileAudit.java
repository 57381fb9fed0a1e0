package dev.giveway.internal.view;

import dev.giveway.files.DataFile;
import dev.giveway.internal.metadata.PathSet;
import java.util.Set;

/**
 * How the listed files of committed instants, old versions included, compare with the records.
 *
 * @param recorded the files that a record confirms
 * @param unrecorded the files that are not part of the table, such as a failed task's output
 * @param onlyInMetadataTable the files that are part of the table although their commit omits them
 */
public record FileAudit(
    PathSet recorded, Set<DataFile> unrecorded, Set<DataFile> onlyInMetadataTable) {}
