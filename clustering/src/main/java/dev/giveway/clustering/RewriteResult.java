package dev.giveway.clustering;

import dev.giveway.files.BaseFile;
import dev.giveway.files.WrittenFile;
import java.util.List;

/** The uncommitted {@code outputs} that replace the inputs of {@code group}. */
record RewriteResult(RewriteGroup group, List<WrittenFile> outputs) {
  List<BaseFile> getOutputFiles() {
    return outputs.stream().map(WrittenFile::file).toList();
  }
}
