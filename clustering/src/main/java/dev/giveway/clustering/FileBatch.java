package dev.giveway.clustering;

import dev.giveway.files.BaseFile;
import java.util.List;
import java.util.function.Predicate;

/** The input files of one plan, all in one partition. */
public record FileBatch(String partition, List<BaseFile> files) {
  public long bytes() {
    return files.stream().mapToLong(BaseFile::bytes).sum();
  }

  /** The expected number of output files. */
  public int outputFiles(long targetFileBytes) {
    return (int)
        Math.min(Integer.MAX_VALUE, Math.max(1, (bytes() + targetFileBytes - 1) / targetFileBytes));
  }

  FileBatch excludeFiles(Predicate<BaseFile> excluded) {
    return new FileBatch(partition, files.stream().filter(excluded.negate()).toList());
  }
}
