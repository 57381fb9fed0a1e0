package dev.giveway.internal.inspection;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.giveway.files.FileGroupId;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.internal.text.TextFormatter;
import dev.giveway.timeline.InstantTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The row counts, size and files of a completed commit. */
public record CommitReport(
    long inserted,
    long updated,
    long deleted,
    long rows,
    long bytes,
    List<OutputFile> files,
    List<FileGroup> replaced,
    Optional<String> schema,
    @JsonIgnore boolean tableService) {

  /** A written file. {@code previous} is the commit of the version that it supersedes. */
  public record OutputFile(
      String path,
      long rows,
      long inserted,
      long updated,
      long deleted,
      long bytes,
      @JsonIgnore FileGroupId group,
      @JsonIgnore Optional<InstantTime> previous) {}

  static CommitReport of(CommitMetadata commit) {
    List<WriteStat> stats = commit.stats();
    return new CommitReport(
        stats.stream().mapToLong(WriteStat::inserted).sum(),
        stats.stream().mapToLong(WriteStat::updated).sum(),
        stats.stream().mapToLong(WriteStat::deleted).sum(),
        stats.stream().mapToLong(WriteStat::rows).sum(),
        stats.stream().mapToLong(WriteStat::bytes).sum(),
        stats.stream()
            .map(stat ->
                new OutputFile(
                    stat.path(),
                    stat.rows(),
                    stat.inserted(),
                    stat.updated(),
                    stat.deleted(),
                    stat.bytes(),
                    stat.group(),
                    stat.previous()))
            .toList(),
        FileGroup.of(commit.getReplacedGroups()),
        commit.getSchema(),
        commit.isTableService());
  }

  /** Such as "3 inserted, 1 file". */
  String formatChanges() {
    List<String> parts = new ArrayList<>();
    addRowCount(parts, inserted, " inserted");
    addRowCount(parts, updated, " updated");
    addRowCount(parts, deleted, " deleted");
    parts.add(
        TextFormatter.formatCount(files.size(), "file")
            + (replaced.isEmpty()
                ? ""
                : " in place of " + TextFormatter.formatNumber(replaced.size())));
    return String.join(", ", parts);
  }

  private void addRowCount(List<String> parts, long rowCount, String label) {
    if (rowCount > 0 && !tableService) {
      parts.add(TextFormatter.formatNumber(rowCount) + label);
    }
  }
}
