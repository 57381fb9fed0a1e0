package dev.giveway.benchmarks.trial;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A system that commits files without looking inside them. Its constructor takes {@code tuned}. */
public interface Commits {
  /** One thread's client. */
  interface Writer extends AutoCloseable {
    /** Begins a write, creates placeholder files in a partition, and commits them. */
    void commit(String partition, int files) throws Exception;

    @Override
    default void close() {}
  }

  /** Creates a table with a text column {@code part}, and partitions it by that. */
  void create(Path table) throws Exception;

  Writer createWriter(Path table) throws Exception;

  /** Opens the table afresh, and counts its live files with their paths and sizes. */
  int liveFiles(Path table) throws Exception;

  /** Writes the four bytes that stand for a data file, and returns their number. */
  static long writePlaceholder(Path file) throws IOException {
    Files.createDirectories(file.getParent());
    return writePlaceholder(Files.newOutputStream(file));
  }

  /** The same into a stream, which it closes. */
  static long writePlaceholder(OutputStream file) throws IOException {
    byte[] content = {'P', 'A', 'R', '1'};
    try (file) {
      file.write(content);
    }
    return content.length;
  }
}
