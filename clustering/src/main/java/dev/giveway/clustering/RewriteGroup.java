package dev.giveway.clustering;

import dev.giveway.files.BaseFile;
import dev.giveway.internal.layout.FileSlice;
import java.util.List;

/** File slices of one partition that one {@link Rewriter#rewrite} call replaces. */
record RewriteGroup(String partition, List<FileSlice> inputs) {
  List<BaseFile> getBaseFiles() {
    return inputs.stream().flatMap(slice -> slice.baseFile().stream()).toList();
  }
}
