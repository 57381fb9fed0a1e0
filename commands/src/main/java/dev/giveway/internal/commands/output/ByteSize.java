package dev.giveway.internal.commands.output;

import dev.giveway.files.DataFile;
import dev.giveway.internal.util.Sizes;
import java.util.Collection;

/** A size that parses and prints with a unit. As in Hudi, 1 KB is 1024 bytes. */
public record ByteSize(long bytes) {
  public static ByteSize parse(String text) {
    return new ByteSize(Sizes.parseSize(text));
  }

  public static ByteSize of(Collection<? extends DataFile> files) {
    return new ByteSize(files.stream().mapToLong(DataFile::bytes).sum());
  }

  @Override
  public String toString() {
    return Sizes.formatSize(bytes);
  }
}
