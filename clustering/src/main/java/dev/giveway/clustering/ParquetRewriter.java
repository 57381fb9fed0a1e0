package dev.giveway.clustering;

import dev.giveway.files.WrittenFile;
import dev.giveway.records.columns.ColumnRewriter;
import dev.giveway.records.columns.RewriteSettings;
import java.util.List;

/** The column-at-a-time rewrite as a {@link Rewriter}. */
final class ParquetRewriter implements Rewriter {
  private final RewriteSettings settings;

  ParquetRewriter(RewriteSettings settings) {
    this.settings = settings;
  }

  @Override
  public List<WrittenFile> rewrite(RewriteTask task) {
    List<ColumnRewriter.Input> inputs =
        task.inputs().stream()
            .map(file -> new ColumnRewriter.Input(file.path(), file.bytes()))
            .toList();
    return new ColumnRewriter(
            settings.withTargetFileBytes(task.targetFileBytes()), task.tableFormat())
            .rewrite(
                task.storage(),
                inputs,
                task.order(),
                task.nextFile(),
                task.checkCancelled(),
                task.progress())
            .stream()
            .map(output -> WrittenFile.created(output.path(), output.bytes(), output.rows()))
            .toList();
  }
}
